#pragma once

#include <kiln/engine/sandbox.hpp>
#include <kiln/graph/graph.hpp>

#include <filesystem>
#include <vector>

namespace kiln {

/// The files that one node reads: those that its parameters name, whether or not they exist, the files that match a
/// pattern, and a header's data files. It opens files to find these, and passes over any that it cannot read.
KILN_API std::vector<std::filesystem::path> files_loaded_by(const Node& node, const Sandbox& sandbox = {});

}  // namespace kiln
