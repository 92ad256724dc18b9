#pragma once

#include <kiln/graph/graph.hpp>

#include <filesystem>
#include <optional>
#include <utility>

// How an image that the command line names becomes the input of a graph file.

namespace kiln::cli {

bool is_loader(const Node& node);

/// The node that a graph's text starts with, if that needs an input and has none, as in a chain from GIMP.
std::optional<Node> open_start_of(const Node& result);

/// Makes a file the input of a graph. Returns the graph's result and the file's loader. As in GIMP, a chain may start
/// with a source and take only the size of its input.
std::pair<Node, Node> with_input_file(const Node& result, const std::filesystem::path& file, bool is_chain);

/// Connects all readers of a node to another.
void read_instead(const Node& old, const Node& replacement);

}  // namespace kiln::cli
