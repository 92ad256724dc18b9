#pragma once

#include <kiln/graph/graph.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Adds the nodes of a file in GEGL's XML dialect or chain syntax, and returns its result.
/// Throws Error, naming file and line, and may then leave some of the nodes in the graph.
KILN_API Node read_graph_file(const Graph& graph, const std::filesystem::path& file);

/// The same for UTF-8 text. Messages name `file`, and relative paths start from its folder.
KILN_API Node read_graph(const Graph& graph, std::string_view text, const std::filesystem::path& file = {});

/// What a chain follows.
struct ChainStart {
  /// The input of its first op.
  std::optional<Node> input{};
  /// Where a file to read is looked for before the working folder.
  std::filesystem::path folder{};
  /// What a value such as `0.5rel` is a fraction of. Called only when there is such a value.
  std::function<std::int64_t()> height{};
};

/// Adds a graph file whose chain follows `start`, as one that was written for GIMP does. Its paths still start from the
/// file's folder. XML takes nothing from `start`.
KILN_API Node read_graph_file(const Graph& graph, const std::filesystem::path& file, const ChainStart& start);

/// Adds a chain that a shell has split into words, and returns its result.
KILN_API Node read_chain(const Graph& graph, const std::vector<std::string>& words, const ChainStart& start = {});

/// A result and every save node of its graph, as text that `read_graph` reads back. Given the folder that the text
/// will be saved in, paths are written relative to it. Throws Error on a node that stands for pixels in memory.
KILN_API std::string to_xml(const Node& result, const std::filesystem::path& folder = {});
KILN_API std::string to_chain(const Node& result, const std::filesystem::path& folder = {});

}  // namespace kiln
