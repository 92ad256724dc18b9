#pragma once

#include "cli/job.hpp"

// The graph of a batch. Each function takes a call whose only operand is the graph file, if it has one.

namespace kiln::cli {

/// The names that the graph saves under, with their fields. It reads the graph over a stand-in for the files, so that
/// a mistake is thrown here, once, rather than for each.
std::vector<std::string> output_patterns(const Call& call);

/// The files that the graph loads besides the inputs, with any patterns that stand for them.
std::vector<std::filesystem::path> shared_inputs(const Call& call, std::span<const std::string> inputs);

/// The graph for one file. It is read anew, since a value such as `0.5rel` and a chain's paths depend on the file.
Job job_for_file(const Call& call, const std::filesystem::path& input);

void make_output_folders(const Job& job, const Call& call);

}  // namespace kiln::cli
