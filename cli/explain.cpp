#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::cli {
namespace {

std::string tile_text(const Explanation::Stage& stage) {
  const auto [width, height, depth] = stage.tile;
  return fmt::format("{} of {}", stage.tiles, to_string(Region{0, 0, 0, width, height, depth}));
}

std::string work_text(const Explanation::Stage& stage) {
  return printable(fmt::format("{} {}{}", stage.kind, fmt::join(stage.nodes, " + "), stage.spills ? ", spilled" : ""));
}

void print_columns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) fmt::print("{:<{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
  fmt::print("\n");
}

void print_plan(const Explanation& plan) {
  std::vector<std::vector<std::string>> nodes{{"node", "device", "why"}};
  for (const auto& node : plan.nodes) nodes.push_back({printable(node.id), node.device, node.why});
  print_columns(nodes);

  std::vector<std::vector<std::string>> stages{{"", "stage", "from", "device", "region", "format", "tiles", "ms"}};
  for (const auto& stage : plan.stages) {
    stages.push_back({std::to_string(stages.size() - 1), work_text(stage),
                      fmt::format("{}", fmt::join(stage.inputs, ",")), stage.device, to_string(stage.region),
                      stage.format, tile_text(stage), fmt::format("{:.1f}", stage.seconds * 1e3)});
  }
  print_columns(stages);

  const auto mebibytes = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  fmt::print("Predicted: {:.1f} ms", plan.seconds * 1e3);
  if (plan.startup_seconds > 0) fmt::print(", of which {:.0f} ms is start-up", plan.startup_seconds * 1e3);
  fmt::print(". Tiles need {:.1f} MiB on the host", mebibytes(plan.least_host_bytes));
  if (plan.least_device_bytes > 0) fmt::print(" and {:.1f} MiB on the device", mebibytes(plan.least_device_bytes));
  fmt::print(", and may take {:.1f}", mebibytes(plan.most_host_bytes));
  if (plan.least_device_bytes > 0) fmt::print(" and {:.1f}", mebibytes(plan.most_device_bytes));
  fmt::print(" MiB.\n");
}

Json plan_json(const Explanation& plan) {
  Json nodes = Json::array(), stages = Json::array();
  for (const auto& node : plan.nodes) {
    nodes.push_back({{"id", node.id}, {"op", node.op}, {"device", node.device}, {"why", node.why}});
  }
  for (const auto& stage : plan.stages) {
    const Region& box = stage.region;
    stages.push_back({{"kind", stage.kind},
                      {"nodes", stage.nodes},
                      {"inputs", stage.inputs},
                      {"device", stage.device},
                      {"region", std::array{box.x, box.y, box.z, box.width, box.height, box.depth}},
                      {"format", stage.format},
                      {"tile", stage.tile},
                      {"tiles", stage.tiles},
                      {"spills", stage.spills},
                      {"seconds", stage.seconds}});
  }
  return {{"nodes", nodes},
          {"stages", stages},
          {"seconds", plan.seconds},
          {"startup_seconds", plan.startup_seconds},
          {"least_host_bytes", plan.least_host_bytes},
          {"most_host_bytes", plan.most_host_bytes},
          {"least_device_bytes", plan.least_device_bytes},
          {"most_device_bytes", plan.most_device_bytes}};
}

/// Text for between the quotes of a Graphviz label, in which a backslash or an ampersand would start an escape.
std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? std::string{"&amp;"} : std::string{c};
  }
  return escaped;
}

void print_dot(const Explanation& plan) {
  fmt::print("digraph plan {{\n  node [shape=box, style=filled];\n");
  for (std::size_t i = 0; i < plan.stages.size(); ++i) {
    const auto& stage = plan.stages[i];
    fmt::print("  s{} [label=\"{}\\n{}, {}\\n{}, {:.1f} ms\", fillcolor={}];\n", i, dot_escaped(work_text(stage)),
               stage.device, stage.format, tile_text(stage), stage.seconds * 1e3,
               stage.device == "cpu" ? "lightblue" : "palegreen");
    for (const std::size_t input : stage.inputs) fmt::print("  s{} -> s{};\n", input, i);
  }
  fmt::print("}}\n");
}

}  // namespace

void explain_plan(const Call& call) {
  if (call.json && call.dot) throw UsageError("--json and --dot exclude each other");
  const Job job = read_job(call);
  const bool saves = !call.output.empty() || has_save_nodes(job);
  if (saves) add_outputs(job, call);
  Engine engine{call.engine};
  const RenderOptions options{.region = call.region};
  const Explanation plan = saves ? engine.explain(job.graph, options) : engine.explain(job.result, options);
  show_warnings({.warnings = plan.warnings});
  if (call.json) {
    fmt::print("{}", json_text(plan_json(plan)));
  } else if (call.dot) {
    print_dot(plan);
  } else {
    print_plan(plan);
  }
}

}  // namespace kiln::cli
