#include <kiln/engine/registry.hpp>
#include <kiln/graph/graph.hpp>

#include "engine/words.hpp"
#include "graph/dag.hpp"

#include <fmt/format.h>

#include <atomic>

namespace kiln {
namespace {

/// What every node takes beside its op's parameters. The choices are in the order of Pin.
constexpr Param node_settings[]{{.name = "id", .type = ParamType::text},
                                {.name = "device", .type = ParamType::choice, .choices = "auto cpu opencl"}};

void connect_pad(const Dag& dag, DagNode& node, const std::string& pad, const Node& source) {
  if (pad != "input" && pad != "aux") {
    throw Error(fmt::format("a node can be connected to 'input' or 'aux', but not to {}", in_quotes(pad)));
  }
  const bool is_aux = pad == "aux";
  if (node.op == nullptr || (is_aux ? node.op->info.aux : node.op->info.input) == Pad::absent) {
    throw Error(is_aux ? "it takes no second input ('aux')" : "it is a source, and takes no input");
  }
  if (&NodeAccess::dag(source) != &dag) throw Error(fmt::format("its {} belongs to another graph", pad));
  (is_aux ? node.aux : node.input) = NodeAccess::index(source);
}

void set_node_value(DagNode& node, const std::string& name, const Value& value) {
  if (name == "input" || name == "aux") throw Error(fmt::format("'{}' takes a node, not a value", name));
  if (name != "id" && name != "device") {
    node.params.set(name, value, [&](const std::string& text) { node.warnings.push_back(node.label() + ": " + text); });
    return;
  }
  Params settings{node_settings};
  settings.set(name, value);
  if (name == "id") node.id = settings.text(name);
  if (name == "device") node.pin = settings.choice<Pin>(name);
}

void apply_argument(const Dag& dag, DagNode& node, const Argument& argument) try {
  const auto name = canonical_name(argument.name);
  if (const auto* source = std::get_if<Node>(&argument.value)) {
    connect_pad(dag, node, name, *source);
  } else {
    set_node_value(node, name, std::get<Value>(argument.value));
  }
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", node.label(), error.what()));
}

std::atomic<std::uint64_t> source_count;

Node append_node(const Graph& graph, DagNode node) {
  if (node.resident) node.source_number = ++source_count;
  Dag& dag = NodeAccess::dag(graph);
  if (!node.id.empty()) dag.ids[node.id] = dag.nodes.size();
  dag.nodes.push_back(std::move(node));
  return NodeAccess::node(graph, dag.nodes.size() - 1);
}

}  // namespace

Node Node::then(std::string_view op, const std::vector<Argument>& arguments) const {
  std::vector<Argument> connected{{"input", *this}};
  connected.insert(connected.end(), arguments.begin(), arguments.end());
  return NodeAccess::graph(*this).add(op, connected);
}

Node Node::then(std::string_view op) const { return then(op, {}); }

void Node::set(const Argument& argument) const {
  DagNode& node = dag_->nodes[index_];
  apply_argument(*dag_, node, argument);
  if (canonical_name(argument.name) == "id" && !node.id.empty()) dag_->ids[node.id] = index_;
}

void Node::changed(const Region& region) const {
  // Planning follows each through the graph, so old ones are merged, at the price of spoiling a little more.
  constexpr std::size_t most_changes = 16;
  DagNode& node = dag_->nodes[index_];
  if (!node.resident) throw Error(node.label() + ": only a source of pixels in memory can be said to have changed");
  std::vector<SourceChange>& changes = node.changes;
  std::erase_if(changes, [&](const SourceChange& earlier) { return region.contains(earlier.region); });
  changes.push_back({++source_count, region});
  if (changes.size() <= most_changes) return;
  changes[1].region = enclosing(changes[0].region, changes[1].region);
  changes.erase(changes.begin());
}

std::uint64_t last_source_number() { return source_count; }

Graph::Graph() : dag_(std::make_shared<Dag>()) {}

Node Graph::add(std::string_view op, const std::vector<Argument>& arguments) const {
  const OpDefinition& definition = find_op(op);
  DagNode node{.op = &definition, .params = Params{definition.params}};
  for (const Argument& argument : arguments) apply_argument(*dag_, node, argument);
  return append_node(*this, std::move(node));
}

Node Graph::source(const ConstPixels& pixels, Metadata metadata) const {
  return append_node(*this, {.resident = HostSource{pixels, std::move(metadata)}});
}

Node Graph::source(const Image& image) const {
  return append_node(*this, {.resident = HostSource{image.pixels(), image.info().metadata, image}});
}

Node Graph::source(const DeviceImage& image) const { return append_node(*this, {.resident = image}); }

std::optional<Node> Graph::find(std::string_view id) const {
  const auto found = dag_->ids.find(std::string{id});
  if (found == dag_->ids.end()) return std::nullopt;
  return NodeAccess::node(*this, found->second);
}

}  // namespace kiln
