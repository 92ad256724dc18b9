#include <kiln/engine/registry.hpp>
#include <kiln/graph/graph.hpp>

#include "engine/inputs.hpp"
#include "graph/chunked_source.hpp"
#include "graph/external_pixels.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <atomic>

namespace kiln {
namespace {

/// What every node takes beside its op's parameters. The choices are in the order of Pin.
constexpr Param node_settings[]{{.name = "id", .type = ParamType::text},
                                {.name = "device", .type = ParamType::choice, .choices = "auto cpu opencl"}};

std::size_t index_of_input(const DagNode& node, std::string_view name) {
  if (node.op == nullptr) throw Error("it is a source, and takes no input");
  return input_index(*node.op, name);
}

void connect_input(Dag& dag, DagNode& node, const std::string& name, const Node& source) {
  if (std::ranges::count(node.params.declared(), name, &Param::name) > 0) {
    throw Error(
        fmt::format("a node can be connected to an input, but not to {}, which takes a value", in_quotes(name)));
  }
  const std::size_t index = index_of_input(node, name);
  if (&NodeAccess::dag(source) != &dag) throw Error(fmt::format("its {} belongs to another graph", name));
  rank_below(dag, NodeAccess::index(source), node);
  node.inputs[index] = NodeAccess::index(source);
}

void set_parameter(DagNode& node, const std::string& name, const Value& value) {
  std::optional<std::string> warning;
  node.params.set(name, value, [&](const std::string& text) { warning = node.label() + ": " + text; });
  if (const auto earlier = node.warning_about.extract(name)) std::erase(node.warnings, earlier.mapped());
  if (warning) node.warnings.push_back(node.warning_about[name] = *warning);
}

void set_node_value(DagNode& node, const std::string& name, const Value& value) {
  if (node.is_input_name(name)) throw Error(fmt::format("'{}' takes a node, not a value", name));
  if (name != "id" && name != "device") return set_parameter(node, name, value);
  Params settings{node_settings};
  settings.set(name, value);
  if (name == "id") node.id = settings.text(name);
  if (name == "device") node.pin = settings.choice<Pin>(name);
}

void apply_argument(Dag& dag, DagNode& node, const Argument& argument) try {
  const auto name = canonical_name(argument.name);
  if (const auto* source = std::get_if<Node>(&argument.value)) {
    connect_input(dag, node, name, *source);
  } else {
    set_node_value(node, name, std::get<Value>(argument.value));
  }
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", node.label(), error.what()));
}

std::atomic<std::uint64_t> source_count;

Node append_node(const Graph& graph, DagNode node) {
  if (node.pixels) node.source_number = ++source_count;
  Dag& dag = NodeAccess::dag(graph);
  if (!node.id.empty()) dag.ids[node.id] = dag.nodes.size();
  dag.nodes.push_back(std::move(node));
  ++dag.revision;
  return NodeAccess::node(graph, dag.nodes.size() - 1);
}

DagNode& source_node(const Node& handle, std::string_view deed) {
  DagNode& node = NodeAccess::data(handle);
  if (!node.pixels) throw Error(fmt::format("{}: only a source of pixels in memory can {}", node.label(), deed));
  return node;
}

bool plans_alike(const SourcePixels& a, const SourcePixels& b) {
  const ExternalPixels one = external_pixels(a), other = external_pixels(b);
  return one.on_device == other.on_device && (one.tile.memory == nullptr) == (other.tile.memory == nullptr) &&
         one.tile.pixels.region == other.tile.pixels.region && one.tile.pixels.format == other.tile.pixels.format &&
         metadata_of(a) == metadata_of(b) && one.chunks == other.chunks;
}

void rebind_source(const Node& handle, SourcePixels frame) {
  DagNode& node = source_node(handle, "be rebound");
  Dag& dag = NodeAccess::dag(handle);
  if (!plans_alike(*node.pixels, frame)) ++dag.revision;
  dag.has_rebound_source = true;
  node.pixels = std::move(frame);
  node.source_number = ++source_count;
  node.changes.clear();
}

std::optional<Node> node_beside(const Node& node, std::optional<std::size_t> index) {
  return index ? std::optional{NodeAccess::node(node.graph(), *index)} : std::nullopt;
}

}  // namespace

Node Node::then(std::string_view op, const std::vector<Argument>& arguments) const {
  std::vector<Argument> all{{"input", *this}};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return graph().add(op, all);
}

Node Node::then(std::string_view op) const { return then(op, {}); }

void Node::set(const Argument& argument) const {
  DagNode& node = dag_->nodes[index_];
  apply_argument(*dag_, node, argument);
  if (canonical_name(argument.name) == "id" && !node.id.empty()) dag_->ids[node.id] = index_;
  ++dag_->revision;
}

void Node::rebind(const ConstPixels& pixels) const {
  const DagNode& node = source_node(*this, "be rebound");
  check_view(node.label(), pixels);
  rebind_source(*this, HostSource{pixels, metadata_of(*node.pixels)});
}

void Node::rebind(const Image& image) const {
  rebind_source(*this, HostSource{image.pixels(), image.info().metadata, image});
}

void Node::rebind(const DeviceImage& image) const { rebind_source(*this, image); }

void Node::changed(const Region& region) const {
  // The planner follows each change through the graph, so old changes are merged to bound that work. The price is that
  // a few more tiles are computed again.
  constexpr std::size_t most_changes = 16;
  std::vector<SourceChange>& changes = source_node(*this, "be said to have changed").changes;
  std::erase_if(changes, [&](const SourceChange& earlier) { return region.contains(earlier.region); });
  changes.push_back({++source_count, region});
  if (changes.size() <= most_changes) return;
  changes[1].region = enclosing(changes[0].region, changes[1].region);
  changes.erase(changes.begin());
}

Graph Node::graph() const { return NodeAccess::graph(*this); }

std::string_view Node::op() const { return dag_->nodes[index_].op_name(); }

std::string Node::id() const { return dag_->nodes[index_].id; }

std::string_view Node::pin() const {
  return words_of(node_settings[1].choices).at(static_cast<std::size_t>(dag_->nodes[index_].pin));
}

Params Node::params() const { return dag_->nodes[index_].params; }

std::vector<NamedNode> Node::inputs() const {
  const DagNode& node = dag_->nodes[index_];
  std::vector<NamedNode> connected;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (const auto source = node_beside(*this, node.inputs[i])) connected.push_back({node.op->inputs[i].name, *source});
  }
  return connected;
}

std::optional<Node> Node::input(std::string_view name) const try {
  const DagNode& node = dag_->nodes[index_];
  return node_beside(*this, node.inputs[index_of_input(node, name)]);
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", dag_->nodes[index_].label(), error.what()));
}

std::optional<Node> Node::input() const { return node_beside(*this, dag_->nodes[index_].input()); }

std::optional<Node> Node::aux() const { return node_beside(*this, dag_->nodes[index_].input("aux")); }

std::uint64_t last_source_number() { return source_count; }

Graph::Graph() : dag_(std::make_shared<Dag>()) {}

Node Graph::add(std::string_view op, const std::vector<Argument>& arguments) const {
  const OpDefinition& definition = find_op(op);
  DagNode node{.op = &definition, .params = Params{definition.params}, .rank = std::ssize(dag_->nodes)};
  node.inputs.resize(definition.inputs.size());
  for (const Argument& argument : arguments) apply_argument(*dag_, node, argument);
  return append_node(*this, std::move(node));
}

Node Graph::source(const ConstPixels& pixels, Metadata metadata) const {
  check_view("source", pixels);
  return append_node(*this, {.pixels = HostSource{pixels, std::move(metadata)}});
}

Node Graph::source(const Image& image) const {
  return append_node(*this, {.pixels = HostSource{image.pixels(), image.info().metadata, image}});
}

Node Graph::source(const DeviceImage& image) const { return append_node(*this, {.pixels = image}); }

Node Graph::source(const ImageInfo& whole, const std::vector<ConstPixels>& parts) const {
  const auto chunks = std::make_shared<const ChunkedSource>(whole.bounds, whole.format, parts);
  return append_node(*this, {.pixels = HostSource{chunks->blank(), whole.metadata, std::nullopt, chunks}});
}

std::optional<Node> Graph::find(std::string_view id) const {
  const auto found = dag_->ids.find(std::string{id});
  if (found == dag_->ids.end()) return std::nullopt;
  return NodeAccess::node(*this, found->second);
}

Node Graph::at(std::string_view id) const {
  if (const auto node = find(id)) return *node;
  std::vector<std::string_view> ids;
  for (const auto& entry : dag_->ids) ids.emplace_back(entry.first);
  std::ranges::sort(ids);
  throw Error(fmt::format("no node has the id {}{}", in_quotes(id), did_you_mean(id, ids)));
}

std::vector<Node> Graph::nodes() const {
  std::vector<Node> all;
  for (std::size_t index = 0; index < dag_->nodes.size(); ++index) all.push_back(NodeAccess::node(*this, index));
  return all;
}

std::vector<Node> Graph::save_nodes() const {
  std::vector<Node> saves = nodes();
  std::erase_if(saves, [](const Node& node) { return !is_save(NodeAccess::data(node)); });
  return saves;
}

}  // namespace kiln
