#include "cli/report_json.hpp"

#include <fmt/format.h>

namespace kiln::cli {
namespace {

/// A list with an object for each row, as in the JSON file of a table. A table that would swamp a report is null.
Json rows_json(const ValueTable& table) {
  constexpr std::size_t most_rows = 1000;
  if (table.rows() > most_rows) return {};
  auto rows = Json::array();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    Json& object = rows.emplace_back();
    for (const auto& [name, values, integers] : table.columns)
      object[name] = integers ? Json(static_cast<std::int64_t>(values[row])) : Json(values[row]);
  }
  return rows;
}

}  // namespace

Json report_json(const Report& report) {
  auto nodes = Json::array();
  for (const auto& node : report.nodes) {
    nodes.push_back(
        {{"id", node.id}, {"op", node.op}, {"device", node.device}, {"elided", node.elided}, {"pixels", node.pixels}});
    if (node.values.columns.empty()) continue;
    nodes.back()["rows"] = node.values.rows();
    nodes.back()["values"] = rows_json(node.values);
  }
  return {
      {"nodes", nodes},
      {"opencl_opened", report.opencl_opened},
      {"device_name", report.device_name},
      {"kernel_launches", report.kernel_launches},
      {"uploaded_bytes", report.uploaded_bytes},
      {"downloaded_bytes", report.downloaded_bytes},
      {"spilled_bytes", report.spilled_bytes},
      {"peak_host_bytes", report.peak_host_bytes},
      {"peak_device_bytes", report.peak_device_bytes},
      {"planning_seconds", report.planning_seconds},
      {"running_seconds", report.running_seconds},
      {"fallbacks", report.fallbacks},
      {"warnings", report.warnings},
  };
}

Json trace_json(const Report& report) {
  auto events = Json::array();
  for (const auto& event : report.timeline) {
    events.push_back({{"name", fmt::format("{} {}", event.kind, fmt::join(event.nodes, " + "))},
                      {"cat", event.on_device ? "opencl" : "cpu"},
                      {"ph", "X"},
                      {"ts", event.start_seconds * 1e6},
                      {"dur", event.seconds * 1e6},
                      {"pid", 1},
                      {"tid", event.thread},
                      {"args", {{"region", to_string(event.region)}}}});
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ms"}};
}

}  // namespace kiln::cli
