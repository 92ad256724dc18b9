#pragma once

#include "cli/job.hpp"

// Slips on a single run's command line that would cost a file. Each function throws UsageError.

namespace kiln::cli {

/// Refuses `kiln -o *.png`, where the shell has made the first of two pictures the output. `words` are the arguments
/// before the chain.
void refuse_wildcard_as_output(const Call& call, std::span<char* const> words);

/// Refuses an output that is the graph file or a plugin, and a report or trace that is any file of the run.
void refuse_overwriting_files_of(const Job& job, const Call& call);

}  // namespace kiln::cli
