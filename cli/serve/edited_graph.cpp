#include "cli/serve/edited_graph.hpp"

#include <fmt/format.h>
#include <kiln/graph/text.hpp>
#include <kiln/support/locations.hpp>

#include <algorithm>
#include <charconv>

namespace kiln::cli::serve {
namespace {

constexpr std::string_view id_prefix = "shown:";

/// A node's label starts with its line in the snapshot, which means nothing to the user.
bool starts_with_label(std::string_view message) { return message.starts_with("line "); }

}  // namespace

EditedGraph::EditedGraph(const Snapshot& snapshot, const Edits& edits) {
  const Graph graph;
  const Node result = read_graph(graph, snapshot.xml);
  nodes_ = graph.nodes();
  bypassed_.resize(nodes_.size());
  result_ = number_of(result);
  for (const Edits::Change& edit : edits.values) change(edit);
  for (const std::size_t node : edits.bypassed) bypass(node);
}

const Node& EditedGraph::at(std::size_t node) const {
  if (node >= nodes_.size()) throw BadRequest(fmt::format("there is no node {}", node));
  return nodes_[node];
}

std::size_t EditedGraph::number_of(const Node& node) const { return std::ranges::find(nodes_, node) - nodes_.begin(); }

Node EditedGraph::output_of(std::size_t node) const {
  const Node& own = at(node);
  return bypassed_[node] ? *own.input() : own;
}

void EditedGraph::change(const Edits::Change& edit) const {
  const Node& node = at(edit.node);
  Params params = node.params();
  const auto param = std::ranges::find(params.declared(), edit.param, &Param::name);
  // A shorthand might stand for a path. The page sets what it stands for instead.
  if (param == params.declared().end() || !param->sets.empty()) {
    throw BadRequest(fmt::format("{} has no such parameter", node.op()));
  }
  if (param->type == ParamType::path) throw BadRequest("a path cannot be changed from the page");
  if (node.op() == "gegl") throw BadRequest("a chain can name files, so it cannot be changed from the page");
  try {
    params.set(edit.param, edit.value);  // for a message without the node's label
  } catch (const Error& error) {
    throw NodeFault(edit.node, error.what());
  }
  node.set({edit.param, edit.value});
}

void EditedGraph::bypass(std::size_t node) {
  const Node& skipped = at(node);
  const std::optional<Node> input = skipped.input();
  if (!input) throw BadRequest(fmt::format("{} has no input to pass on", skipped.op()));
  if (bypassed_[node]) return;
  bypassed_[node] = true;
  for (const Node& reader : nodes_) {
    for (const auto& [name, source] : reader.inputs()) {
      if (source == skipped) reader.set({std::string{name}, *input});
    }
  }
}

std::vector<Remark> EditedGraph::warnings_with(const Report& report) const {
  std::vector<Remark> warnings;
  for (const std::string& warning : report.warnings) {
    // A label without one of our ids dates from reading the snapshot, and the value may have been edited since.
    if (Remark remark = remark_in(warning); remark.node || !starts_with_label(warning))
      warnings.push_back(std::move(remark));
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    Params params = nodes_[node].params();
    for (const Param& param : params.declared()) {
      if (param.type != ParamType::colour || !params.is_set(param.name)) continue;
      params.set(param.name, params.spelled(param.name), [&](std::string text) {
        warnings.push_back({node, std::move(text)});
      });
    }
  }
  return warnings;
}

std::string EditedGraph::xml() && {
  for (const Node& node : nodes_) {
    const Params params = node.params();
    for (const Param& param : params.declared()) {
      if (param.type != ParamType::path || !params.is_set(param.name)) continue;
      const std::string& path = params.text(param.name);
      if (!path.empty() && is_file_name(path)) node.set({std::string{param.name}, std::filesystem::absolute(path)});
    }
  }
  return to_xml(result());
}

EditedGraph EditedGraph::for_rendering() && {
  for (const Node& save : nodes_.front().graph().save_nodes()) {
    if (save.input()) bypass(number_of(save));
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node)
    nodes_[node].set({"id", fmt::format("{}{}", id_prefix, node)});
  return std::move(*this);
}

std::optional<std::size_t> node_named(std::string_view id) {
  if (!id.starts_with(id_prefix)) return std::nullopt;
  std::size_t node = 0;
  const auto [end, error] = std::from_chars(id.begin() + id_prefix.size(), id.end(), node);
  return error == std::errc{} && end == id.end() ? std::optional{node} : std::nullopt;
}

Remark remark_in(std::string_view message) {
  // As in "line 3: crop (id 'shown:2'): the cause".
  constexpr std::string_view before = " (id '", after = "'): ";
  const std::size_t start = message.find(before), end = message.find(after, start);
  if (!starts_with_label(message) || end == std::string_view::npos) return {std::nullopt, std::string{message}};
  const auto node = node_named(message.substr(0, end).substr(start + before.size()));
  return {node, std::string{node ? message.substr(end + after.size()) : message}};
}

}  // namespace kiln::cli::serve
