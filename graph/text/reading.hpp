#pragma once

#include <kiln/graph/text.hpp>

#include "graph/dag.hpp"

#include <string>
#include <string_view>

// What the readers of the two syntaxes share. An origin is "graph.xml:12", or empty on a command line.

namespace kiln {

/// How deep the chains that feed inputs may nest in a text.
inline constexpr std::size_t nesting_limit = 500;

Node read_xml_text(const Graph& graph, std::string_view text, const std::filesystem::path& file);
Node read_chain_text(const Graph& graph, std::string_view text, const std::filesystem::path& file,
                     const ChainStart& start);

/// Whether a line ends with this byte, under the convention of any system.
inline bool ends_line(std::string_view text, std::size_t i) {
  return text[i] == '\n' || (text[i] == '\r' && !text.substr(i + 1).starts_with('\n'));
}

std::string origin_of(const std::filesystem::path& file, std::size_t line);

std::string message_at(const std::string& origin, std::string_view message);
[[noreturn]] void refuse_at(const std::string& origin, std::string_view message);
void require_nesting(const std::string& origin, std::size_t depth);

/// These three act as Graph's and Node's own functions do, but their messages start with the origin.
Node add_at(const std::string& origin, const Graph& graph, std::string_view op);
void set_at(const std::string& origin, const Node& node, const Argument& argument);
Node find_at(const std::string& origin, const Graph& graph, std::string_view id);

/// Sets a parameter, or a setting such as `id`, to a value as it was written. As in GEGL, an integer loses its
/// fraction. That leaves a warning.
void set_written(const std::string& origin, const Node& node, const std::string& name, std::string_view text);

/// The place of an input among those of the node's op. Throws Error, starting with the origin, if there is none.
std::size_t input_index_at(const std::string& origin, const Node& node, std::string_view name);

/// The op's parameter of this name; null when it has none.
const Param* declared_param(const Node& node, std::string_view name);

/// The value of a path parameter, resolved against the graph file's folder. Anything in the folder's name that looks
/// like a field, such as `{z}`, stays plain text.
std::filesystem::path located_beside(const std::filesystem::path& file, const Node& node, std::string_view location);

/// False for a source, which starts a new chain wherever it stands.
bool takes_input(const Node& node);

/// Whether this is `input=none`, which makes an op whose input is optional start a new chain.
bool means_no_input(std::string_view name, std::string_view value);

/// Some editors start a file in UTF-8 with this mark, and it stays when the file's text is pasted or read as a string.
std::string_view without_byte_order_mark(std::string_view text);

/// Gives each `border-align` from index `first` on that has no aux the image that it is laid over, as GEGL does.
void connect_frames(const Graph& graph, std::size_t first);

/// Leaves a warning on `result` about each node whose output nothing reads. It looks at `input`, and at the nodes from
/// index `first` on.
void warn_of_unused(const Node& result, std::size_t first, const std::optional<Node>& input = {});

}  // namespace kiln
