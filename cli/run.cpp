#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/overwrites.hpp"
#include "cli/progress.hpp"
#include "cli/report_json.hpp"
#include "cli/side_file.hpp"

namespace kiln::cli {

void run_graph(const Call& call) {
  const Job job = read_job(call);
  add_outputs(job, call);
  refuse_overwriting_files_of(job, call);
  Engine engine{call.engine};
  Report report;
  {
    Progress progress;
    SideFile report_file{call.report};
    SideFile trace_file{call.trace};
    RenderOptions options = progress.options(call.region, report);
    options.trace = trace_file.wanted();
    engine.run(job.graph, options);
    if (report_file.wanted()) report_file.write(json_text(report_json(report)));
    if (trace_file.wanted()) trace_file.write(json_text(trace_json(report)));
  }
  show_warnings(report);
}

}  // namespace kiln::cli
