#pragma once

#include "cli/job.hpp"

// The graph of a batch. Each function takes a call whose operand is the graph alone.

namespace kiln::cli {

/// The names that the graph saves under, with their fields. It reads the graph over a stand-in for the files, so that
/// a mistake is thrown here, once, rather than for each.
std::vector<std::string> output_patterns(const Call& call);

/// The graph for one file, whose outputs' folders now exist. It is read anew, as a value such as `0.5rel` depends on
/// the file.
Job job_for_file(const Call& call, const std::filesystem::path& input);

}  // namespace kiln::cli
