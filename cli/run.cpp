#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "cli/side_file.hpp"

namespace kiln::cli {
namespace {

Json report_json(const Report& report) {
  auto nodes = Json::array();
  for (const auto& node : report.nodes) {
    nodes.push_back({{"id", node.id}, {"op", node.op}, {"device", node.device}, {"elided", node.elided}});
  }
  return {
      {"nodes", nodes},
      {"opencl_opened", report.opencl_opened},
      {"device_name", report.device_name},
      {"kernel_launches", report.kernel_launches},
      {"uploaded_bytes", report.uploaded_bytes},
      {"downloaded_bytes", report.downloaded_bytes},
      {"peak_host_bytes", report.peak_host_bytes},
      {"peak_device_bytes", report.peak_device_bytes},
      {"planning_seconds", report.planning_seconds},
      {"running_seconds", report.running_seconds},
      {"fallbacks", report.fallbacks},
      {"warnings", report.warnings},
  };
}

void refuse_report_over_image(const Call& call) {
  const auto is_report = [&](const std::filesystem::path& file) {
    std::error_code missing;
    return file.lexically_normal() == call.report.lexically_normal() ||
           std::filesystem::equivalent(file, call.report, missing);
  };
  if (call.report.empty()) return;
  if (is_report(call.output) || (!call.operands.empty() && is_report(call.operands.front()))) {
    throw UsageError("--report: " + call.report.string() + " is also the input or the output; give it another name");
  }
}

}  // namespace

void run_graph(const Call& call) {
  refuse_report_over_image(call);
  const Job job = read_job(call);
  add_outputs(job, call);
  Engine engine{call.engine};
  Report report;
  {
    Progress progress;
    SideFile report_file{call.report};
    engine.run(job.graph, progress.options(call.region, report));
    if (report_file.wanted()) report_file.write(json_text(report_json(report)));
  }
  show_warnings(report);
}

}  // namespace kiln::cli
