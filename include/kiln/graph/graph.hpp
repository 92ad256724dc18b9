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

/// A cheap handle to one node, which keeps its graph alive.
class Node {
public:
  /// Adds an op that takes this node as its input.
  Node then(std::string_view op, const std::vector<Argument>& arguments) const;
  Node then(std::string_view op) const;

  /// Changes one thing about the node; see Argument. Throws Error, naming node and parameter.
  void set(const Argument& argument) const;

  /// Says that a source's pixels were changed within a region. An engine with a cache then computes again what
  /// depends on them, and only that.
  void changed(const Region& region = Region::everywhere()) const;

  friend bool operator==(const Node&, const Node&) = default;

private:
  friend struct NodeAccess;
  Node(std::shared_ptr<Dag> dag, std::size_t index) : dag_(std::move(dag)), index_(index) {}

  std::shared_ptr<Dag> dag_;
  std::size_t index_;
};

/// A parameter and its value; or `input` or `aux` and a node; or `id` and a name; or `device` and a pin, which is
/// "cpu", "opencl" or "auto".
struct Argument {
  Argument(std::string name, Value value) : name(std::move(name)), value(std::move(value)) {}
  Argument(std::string name, Node node) : name(std::move(name)), value(std::move(node)) {}

  std::string name;
  std::variant<Value, Node> value;
};

/// Ops and their connections. It holds no pixels, and computes nothing until an Engine renders one of its nodes.
/// Copies refer to the same graph, which must not change during a render.
class Graph {
public:
  Graph();

  /// Adds an op.
  Node add(std::string_view op, const std::vector<Argument>& arguments = {}) const;

  /// Adds a file.
  Node load(const std::filesystem::path& file) const { return add("load", {{"path", file}}); }

  /// Adds the caller's memory, without a copy. It must outlive every render.
  Node source(const ConstPixels& pixels, Metadata metadata = {}) const;
  /// Adds an image, and keeps it alive.
  Node source(const Image& image) const;
  Node source(const DeviceImage& image) const;

  /// The node that was last given this `id`.
  std::optional<Node> find(std::string_view id) const;

private:
  friend struct NodeAccess;
  explicit Graph(std::shared_ptr<Dag> dag) : dag_(std::move(dag)) {}

  std::shared_ptr<Dag> dag_;
};

}  // namespace kiln
