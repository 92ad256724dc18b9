#pragma once

#include <kiln/engine/op.hpp>
#include <kiln/graph/graph.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace kiln {

enum class Pin : std::uint8_t { none, cpu, opencl };

class ChunkedSource;

/// Pixels that exist before a render starts.
struct HostSource {
  ConstPixels pixels;
  Metadata metadata;
  std::optional<Image> owner;
  /// For an image in parts, which stands in place of `pixels`.
  std::shared_ptr<const ChunkedSource> chunks;
};
using SourcePixels = std::variant<HostSource, DeviceImage>;

/// A rewritten part of a source. Sources and their changes share one count, so a larger number is a later event.
struct SourceChange {
  std::uint64_t number = 0;
  Region region;
};

/// The last number that was given out.
std::uint64_t last_source_number();

struct DagNode {
  /// Null for a node that stands for `pixels`.
  const OpDefinition* op = nullptr;
  Params params{{}};
  std::optional<SourcePixels> pixels;
  std::uint64_t source_number = 0;
  /// Oldest first.
  std::vector<SourceChange> changes;
  std::optional<std::size_t> input, aux;
  /// Above that of each of its inputs, so most new connections are seen at once to close no cycle.
  std::int64_t rank = 0;
  std::string id;
  Pin pin = Pin::none;
  /// Where it was written, as "graph.xml:12"; empty when it was not read from text.
  std::string origin;
  /// About its parameters. Each starts with the label.
  std::vector<std::string> warnings;
  /// The one among them that a parameter's value caused, which goes when that value does.
  std::map<std::string, std::string> warning_about;
  /// For the result of a graph's text: the nodes that the text left without a reader.
  std::vector<std::size_t> unread;

  std::string_view op_name() const { return op != nullptr ? op->info.name : "source"; }
  /// What a message about this node starts with, as "graph.xml:12: crop (id 'face')".
  std::string label() const;
};

inline bool is_save(const DagNode& node) { return node.op != nullptr && node.op->info.saves; }

/// Throws Error, starting with `what`, unless a view keeps the rules of BasicPixels. Its pointer may be null.
void check_view(std::string_view what, const ConstPixels& pixels);

/// What a Graph and its Nodes share.
struct Dag {
  std::vector<DagNode> nodes;
  std::unordered_map<std::string, std::size_t> ids;
  /// Counts the changes that call for a new plan.
  std::uint64_t revision = 0;
  /// A source has been rebound, so plans are worth keeping.
  bool has_rebound_source = false;
  /// No node's rank is lower. None is above the node's index.
  std::int64_t lowest_rank = 0;
};

/// Ranks a node below another that is about to read it. Throws Error, and changes nothing, if that would be a cycle.
void rank_below(Dag& dag, std::size_t source, const DagNode& reader);

/// The nodes that these results depend on, each after its inputs.
/// Throws Error when one of them lacks a required input or parameter.
std::vector<std::size_t> evaluation_order(const Dag& dag, std::span<const std::size_t> results);

/// The library's way behind the public handles.
struct NodeAccess {
  static Dag& dag(const Graph& graph) { return *graph.dag_; }
  static Dag& dag(const Node& node) { return *node.dag_; }
  static const std::shared_ptr<Dag>& shared_dag(const Graph& graph) { return graph.dag_; }
  static std::size_t index(const Node& node) { return node.index_; }
  static DagNode& data(const Node& node) { return node.dag_->nodes[node.index_]; }
  static Node node(const Graph& graph, std::size_t index) { return {graph.dag_, index}; }
  static Graph graph(const Node& node) { return Graph{node.dag_}; }
};

}  // namespace kiln
