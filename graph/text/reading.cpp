#include "graph/text/reading.hpp"

#include "engine/inputs.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/name_pattern.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace kiln {
namespace {

/// The input of the first node that takes the chain of `layer` as aux. An image that is made from the layer itself, as
/// where that gets a shadow, does not count.
std::optional<std::size_t> backdrop_of(const Dag& dag, std::size_t layer) {
  std::vector<std::size_t> sources_first(dag.nodes.size());
  std::iota(sources_first.begin(), sources_first.end(), 0);
  std::ranges::sort(sources_first, {}, [&](std::size_t i) { return dag.nodes[i].rank; });
  std::vector<bool> continues_layer(dag.nodes.size()), depends_on_layer(dag.nodes.size());
  continues_layer[layer] = depends_on_layer[layer] = true;
  for (const std::size_t i : sources_first) {
    const std::optional<std::size_t> input = dag.nodes[i].input(), aux = dag.nodes[i].input("aux");
    if (input && aux && continues_layer[*aux] && !depends_on_layer[*input]) return input;
    if (input && continues_layer[*input]) continues_layer[i] = true;
    for (const std::size_t source : dag.nodes[i].connected_inputs()) {
      if (depends_on_layer[source]) depends_on_layer[i] = true;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string origin_of(const std::filesystem::path& file, std::size_t line) {
  return file.empty() ? fmt::format("line {}", line) : fmt::format("{}:{}", file.string(), line);
}

std::string message_at(const std::string& origin, std::string_view message) {
  return origin.empty() ? std::string{message} : fmt::format("{}: {}", origin, message);
}

void refuse_at(const std::string& origin, std::string_view message) { throw Error(message_at(origin, message)); }

void require_nesting(const std::string& origin, std::size_t depth) {
  if (depth > nesting_limit) refuse_at(origin, fmt::format("the graph nests more than {} levels deep", nesting_limit));
}

Node add_at(const std::string& origin, const Graph& graph, std::string_view op) try {
  Node node = graph.add(op);
  NodeAccess::data(node).origin = origin;
  return node;
} catch (const Error& error) {
  refuse_at(origin, error.what());
}

void set_at(const std::string& origin, const Node& node, const Argument& argument) {
  // Messages about an argument give its own line rather than the node's.
  auto node_origin = std::exchange(NodeAccess::data(node).origin, origin);
  node.set(argument);
  NodeAccess::data(node).origin = std::move(node_origin);
}

void set_written(const std::string& origin, const Node& node, const std::string& name, std::string_view text) {
  const Param* param = declared_param(node, name);
  const bool is_integer = param != nullptr && param->type == ParamType::integer;
  const double number = is_integer ? read_number(text).value_or(0) : 0, whole = std::trunc(number) + 0.0;
  if (number == whole || whole < param->min || whole > param->max) return set_at(origin, node, {name, text});

  set_at(origin, node, {name, whole});
  DagNode& data = NodeAccess::data(node);
  const std::string cause =
      fmt::format("{}: {}: {} is not a whole number, so {} is used", node.op(), param->name, trimmed(text), whole);
  data.warnings.push_back(data.warning_about[canonical_name(name)] = message_at(origin, cause));
}

Node find_at(const std::string& origin, const Graph& graph, std::string_view id) try {
  return graph.at(trimmed(id));
} catch (const Error& error) {
  refuse_at(origin, error.what());
}

std::size_t input_index_at(const std::string& origin, const Node& node, std::string_view name) try {
  return input_index(*NodeAccess::data(node).op, name);
} catch (const Error& error) {
  refuse_at(origin, fmt::format("{}: {}", node.op(), error.what()));
}

const Param* declared_param(const Node& node, std::string_view name) {
  const auto wanted = canonical_name(name);
  for (const Param& param : NodeAccess::data(node).params.declared()) {
    if (canonical_name(param.name) == wanted) return &param;
  }
  return nullptr;
}

std::filesystem::path located_beside(const std::filesystem::path& file, const Node& node, std::string_view location) {
  const std::string folder = file.parent_path();
  return located_in(is_save(NodeAccess::data(node)) ? NamePattern::escaped(folder) : folder, location);
}

bool takes_input(const Node& node) {
  const OpDefinition* op = NodeAccess::data(node).op;
  return op != nullptr && has_main_input(*op);
}

bool means_no_input(std::string_view name, std::string_view value) {
  return canonical_name(name) == "input" && canonical_name(value) == "none";
}

void connect_frames(const Graph& graph, std::size_t first) {
  const auto& nodes = NodeAccess::dag(graph).nodes;
  for (std::size_t i = first; i < nodes.size(); ++i) {
    if (nodes[i].op_name() != "border-align" || nodes[i].input("aux")) continue;
    if (const auto backdrop = backdrop_of(NodeAccess::dag(graph), i)) {
      NodeAccess::node(graph, i).set({"aux", NodeAccess::node(graph, *backdrop)});
    }
  }
}

void warn_of_unused(const Node& result, std::size_t first, const std::optional<Node>& input) {
  const auto& nodes = NodeAccess::dag(result).nodes;
  std::vector<bool> used(nodes.size());
  used[NodeAccess::index(result)] = true;
  for (const DagNode& node : nodes) {
    for (const std::size_t source : node.connected_inputs()) used[source] = true;
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool is_new = i >= first || (input && i == NodeAccess::index(*input));
    if (!is_new || used[i] || is_save(nodes[i])) continue;
    NodeAccess::data(result).unread.push_back(i);
  }
}

}  // namespace kiln
