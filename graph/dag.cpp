#include "graph/dag.hpp"

#include "engine/inputs.hpp"
#include "graph/text/chain_op.hpp"

#include <fmt/format.h>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <kiln/support/locations.hpp>

#include <set>

namespace kiln {
namespace {

/// An edge leads from a node to one of its inputs.
using Dependencies = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// A visitor for a depth-first search, which lists each node after its inputs.
struct InputsFirst : boost::default_dfs_visitor {
  std::vector<std::size_t>* order;

  void finish_vertex(std::size_t node, const Dependencies& /*dependencies*/) const { order->push_back(node); }
};

void require_complete(const DagNode& node) {
  if (node.op == nullptr) return;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const NamedInput& input = node.op->inputs[i];
    if (input.optional || node.inputs[i]) continue;
    if (input.name == "input") {
      throw Error(fmt::format("{}: it has no input; start from a file or from a source op", node.label()));
    }
    throw Error(fmt::format("{}: it needs {} input; connect one to '{}'{}{}", node.label(),
                            input.name == "aux" ? "a second" : "another", input.name, input.doc.empty() ? "" : ". ",
                            input.doc));
  }
  for (const Param& param : node.params.declared()) {
    if (param.required && !node.params.is_set(param.name)) {
      throw Error(fmt::format("{}: the parameter '{}' must be set", node.label(), param.name));
    }
  }
}

}  // namespace

std::optional<std::size_t> DagNode::input(std::string_view name) const {
  const auto index = op != nullptr ? find_input(*op, name) : std::nullopt;
  return index ? inputs[*index] : std::nullopt;
}

bool DagNode::is_input_name(std::string_view name) const {
  return name == "input" || name == "aux" || (op != nullptr && find_input(*op, name));
}

std::vector<std::size_t> DagNode::connected_inputs() const {
  std::vector<std::size_t> connected;
  for (const auto& source : inputs) {
    if (source) connected.push_back(*source);
  }
  return connected;
}

std::string DagNode::label() const {
  return fmt::format("{}{}{}{}", origin, origin.empty() ? "" : ": ", op_name(), id.empty() ? "" : " (id '" + id + "')");
}

void check_view(std::string_view what, const ConstPixels& pixels) {
  const auto refuse = [&](const std::string& cause) { throw Error(fmt::format("{}: {}", what, cause)); };
  const Region& region = pixels.region;
  if (region.empty()) return;
  if (!region.bounded()) refuse("pixels in memory must lie within 2^30 of the origin");

  const auto sample = static_cast<std::ptrdiff_t>(size_of(pixels.format.type));
  if (reinterpret_cast<std::uintptr_t>(pixels.data) % sample != 0) {
    refuse(fmt::format("its address is not aligned for {} samples", to_string(pixels.format.type)));
  }
  const auto check_stride = [&](const char* name, std::ptrdiff_t stride) {
    if (stride % sample != 0) refuse(fmt::format("its {}, {} bytes, is no whole number of samples", name, stride));
    if (std::abs(stride) < static_cast<std::ptrdiff_t>(pixels.row_bytes())) {
      refuse(fmt::format("its {}, {} bytes, is less than a row of {} {} pixels", name, stride, region.width,
                         to_string(pixels.format)));
    }
  };
  if (region.height > 1) check_stride("row stride", pixels.row_stride);
  if (region.depth > 1) check_stride("slice stride", pixels.slice_stride);
}

void rank_below(Dag& dag, std::size_t source, const DagNode& reader) {
  if (dag.nodes[source].rank < reader.rank) return;
  // Taking the highest rank first meets each node upstream once, and before its inputs.
  std::vector<std::size_t> upstream;
  for (std::set pending{std::pair{dag.nodes[source].rank, source}}; !pending.empty();) {
    upstream.push_back(pending.extract(std::prev(pending.end())).value().second);
    const DagNode& node = dag.nodes[upstream.back()];
    if (&node == &reader) throw Error("the graph has a cycle: this node would depend on its own output");
    for (const std::size_t input : node.connected_inputs()) pending.emplace(dag.nodes[input].rank, input);
  }
  for (const std::size_t node : upstream) dag.nodes[node].rank = --dag.lowest_rank;
}

std::vector<std::size_t> evaluation_order(const Dag& dag, std::span<const std::size_t> results) {
  Dependencies dependencies(dag.nodes.size());
  for (std::size_t node = 0; node < dag.nodes.size(); ++node) {
    for (const std::size_t input : dag.nodes[node].connected_inputs()) boost::add_edge(node, input, dependencies);
  }
  std::vector<std::size_t> order;
  std::vector<boost::default_color_type> visited(dag.nodes.size(), boost::white_color);
  for (const std::size_t result : results) {
    if (visited[result] != boost::white_color) continue;
    boost::depth_first_visit(dependencies, result, InputsFirst{{}, &order}, visited.data());
  }
  for (const std::size_t node : order) require_complete(dag.nodes[node]);
  return order;
}

std::vector<std::filesystem::path> files_named_by(const Params& params) {
  std::vector<std::filesystem::path> files;
  for (const Param& param : params.declared()) {
    if (param.type != ParamType::path || !params.has(param.name)) continue;
    if (const auto file = local_file(params.text(param.name)); file && !file->empty()) files.push_back(*file);
  }
  for (const Node& link : nodes_in_string(params)) {
    std::ranges::move(files_named_by(NodeAccess::data(link).params), std::back_inserter(files));
  }
  return files;
}

}  // namespace kiln
