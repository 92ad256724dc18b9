#pragma once

#include "cli/job.hpp"

// Where a command line sends the tables of `measure` nodes.

namespace kiln::cli {

/// Whether it is a save node whose file is a table, and not an image.
bool saves_table(const Node& node);

/// Whether a value of `--format`, or a file's extension, stands for a table. It does not if a plugin saves images
/// under it.
bool is_table_format(std::string_view extension);

/// If `-o` asks for a table, the node that is to write it: the last `measure` that has no path, or else the last
/// of all. Throws UsageError if there is none.
std::optional<Node> table_for_output(const Job& job, const Call& call);

/// Sends any table that still has no path to standard output, unless `-o` asks for another branch of the graph. Throws
/// UsageError if `--roi` or `--scale` would change no output.
void settle_tables(const Job& job, const Call& call);

}  // namespace kiln::cli
