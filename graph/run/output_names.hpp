#pragma once

#include "graph/plan/describe.hpp"
#include "graph/run/watched_files.hpp"

namespace kiln {

/// Works out the name of every file that the save nodes will write, and throws Error if
/// - two of them are one file,
/// - one may not be replaced, or would replace an input that the user did not name as the output, or
/// - files from an earlier run would be left at the end of a numbered set.
void check_output_names(const Dag& dag, const Description& description, const WatchedFiles& inputs,
                        const Sandbox& sandbox);

}  // namespace kiln
