#include <kiln/graph/text.hpp>

#include "cli/commands.hpp"
#include "cli/job.hpp"

#include <fmt/format.h>

namespace kiln::cli {

void print_graph(const Call& call) {
  const Job job = read_job(call);
  fmt::print("{}", call.as_chain ? to_chain(job.result) : to_xml(job.result));
}

}  // namespace kiln::cli
