#pragma once

#include "cli/serve/document.hpp"

#include <kiln/graph/graph.hpp>
#include <kiln/graph/report.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::cli::serve {

/// How a page's graph differs from the snapshot. Nodes are numbered in the order in which its text is read.
struct Edits {
  struct Change {
    std::size_t node = 0;
    std::string param, value;
  };

  std::vector<Change> values;
  std::vector<std::size_t> bypassed;
};

/// An error or a warning, and the node that it is about.
struct Remark {
  std::optional<std::size_t> node;
  std::string message;
};

/// An error whose node is known.
class NodeFault : public Error {
public:
  NodeFault(std::size_t node, const std::string& cause) : Error(cause), node(node) {}

  std::size_t node;
};

/// A request that the page would never make.
class BadRequest : public Error {
public:
  using Error::Error;
};

/// One request's copy of the graph.
class EditedGraph {
public:
  /// Throws NodeFault on a value that its op does not take, and BadRequest on an edit that is not allowed.
  EditedGraph(const Snapshot& snapshot, const Edits& edits);

  const std::vector<Node>& nodes() const { return nodes_; }
  /// What the readers of a node get, which is its input if it is bypassed.
  Node output_of(std::size_t node) const;
  Node result() const { return output_of(result_); }
  std::size_t result_number() const { return result_; }
  std::size_t number_of(const Node& node) const;

  /// Those of a render, and those that the parameters call for as they now are.
  std::vector<Remark> warnings_with(const Report& report) const;

  /// With absolute paths, since the browser chooses where it is saved.
  std::string xml() &&;

  /// Bypasses the save nodes, and gives each node an id by which `node_named` and `remark_in` know it.
  EditedGraph for_rendering() &&;

private:
  const Node& at(std::size_t node) const;
  void change(const Edits::Change& edit) const;
  void bypass(std::size_t node);

  std::vector<Node> nodes_;
  std::vector<bool> bypassed_;
  std::size_t result_ = 0;
};

/// The node of an id in a report; none for those that were added in order to show it.
std::optional<std::size_t> node_named(std::string_view id);

/// Splits a message of the engine into the node that it names and the cause.
Remark remark_in(std::string_view message);

}  // namespace kiln::cli::serve
