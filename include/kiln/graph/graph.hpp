#pragma once

#include <kiln/engine/params.hpp>
#include <kiln/graph/image.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kiln {

struct Argument;
struct Dag;
class Graph;
struct NamedNode;

/// A cheap handle to one node, which keeps its graph alive. As with a pointer, a const handle can change its node.
/// A function that is given something wrong throws Error, naming node and parameter, and changes nothing.
class KILN_API Node {
public:
  /// Adds an op that takes this node as its main input.
  Node then(std::string_view op, const std::vector<Argument>& arguments) const;
  Node then(std::string_view op) const;

  /// Changes one thing about the node; see Argument.
  void set(const Argument& argument) const;

  /// Gives a node that `Graph::source` made other pixels, such as a video's next frame; a view keeps the metadata.
  /// From then on an engine keeps its plans for the graph, for as long as the frames are of one kind, size and format.
  void rebind(const ConstPixels& pixels) const;
  void rebind(const Image& image) const;
  void rebind(const DeviceImage& image) const;

  /// Says that a source's pixels were changed within a region. An engine with a cache then computes again what
  /// depends on them, and only that.
  void changed(const Region& region = Region::everywhere()) const;

  /// The graph that it belongs to.
  Graph graph() const;
  /// Its op's first name, or "source" if `Graph::source` made it.
  std::string_view op() const;
  /// Empty unless it was given one.
  std::string id() const;
  /// Its `device`: "auto", "cpu" or "opencl".
  std::string_view pin() const;
  /// A copy of its parameters.
  Params params() const;
  /// What is connected to it, in the order in which its op declares the inputs. Unconnected ones are left out.
  std::vector<NamedNode> inputs() const;
  /// What is connected to the input of this name. Throws Error if its op has no such input.
  std::optional<Node> input(std::string_view name) const;
  /// What is connected to its main input, and to `aux`. Empty too if its op has no such input.
  std::optional<Node> input() const;
  std::optional<Node> aux() const;

  /// Whether they are the same node of the same graph.
  friend bool operator==(const Node&, const Node&) = default;

private:
  friend struct NodeAccess;
  Node(std::shared_ptr<Dag> dag, std::size_t index) : dag_(std::move(dag)), index_(index) {}

  std::shared_ptr<Dag> dag_;
  std::size_t index_;
};

/// An input's name, and the node that is connected to it.
struct NamedNode {
  std::string_view name;
  Node node;
};

/// A parameter and its value; or an input, such as `input` or `aux`, and a node; or `id` and a name; or `device` and a
/// pin, which is "cpu", "opencl" or "auto".
struct Argument {
  Argument(std::string key, Value given) : name(std::move(key)), value(std::move(given)) {}
  Argument(std::string key, Node node) : name(std::move(key)), value(std::move(node)) {}

  std::string name;
  std::variant<Value, Node> value;
};

/// Ops and their connections. It opens no file and computes nothing: an Engine does, when it renders a node.
/// Copies refer to the same graph. Many threads may read or render it at once, but none may change it meanwhile.
class KILN_API Graph {
public:
  /// An empty graph.
  Graph();

  /// Adds an op, under any name that `find_op` takes. Throws Error, naming op and parameter, and then adds nothing.
  Node add(std::string_view op, const std::vector<Argument>& arguments = {}) const;

  /// Adds a file, which is opened only when it is rendered.
  Node load(const std::filesystem::path& file) const { return add("load", {{"path", file}}); }

  /// Adds the caller's memory, without a copy. It is read by each render, and must be valid then.
  /// Throws Error if the view breaks the rules of BasicPixels.
  Node source(const ConstPixels& pixels, Metadata metadata = {}) const;
  /// Adds an image, and keeps it alive.
  Node source(const Image& image) const;
  Node source(const DeviceImage& image) const;
  /// Adds an image of which the caller holds only parts, such as those that `Engine::needs` names. The rest reads as
  /// zero, and an op that must look at all of it is refused. Where parts overlap, the later one counts.
  Node source(const ImageInfo& whole, const std::vector<ConstPixels>& parts) const;

  /// The node that was last given this `id`.
  std::optional<Node> find(std::string_view id) const;
  /// The same, but throws Error, with a suggestion, when there is none.
  Node at(std::string_view id) const;

  /// Every node, in the order in which they were added.
  std::vector<Node> nodes() const;
  /// Those of them that write somewhere, and that `Engine::run` runs.
  std::vector<Node> save_nodes() const;

private:
  friend struct NodeAccess;
  explicit Graph(std::shared_ptr<Dag> dag) : dag_(std::move(dag)) {}

  std::shared_ptr<Dag> dag_;
};

}  // namespace kiln
