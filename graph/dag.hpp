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

/// The device on which the user has asked a node to run.
enum class Pin : std::uint8_t { none, cpu, opencl };

class ChunkedSource;

/// Source pixels in the host's memory.
struct HostSource {
  ConstPixels pixels;
  Metadata metadata;
  /// Keeps the pixels alive if they came as an Image.
  std::optional<Image> owner;
  /// Set for an image that is held in parts. It is then read instead of `pixels`.
  std::shared_ptr<const ChunkedSource> chunks;
};
/// The pixels of a source node, on the host or on a device.
using SourcePixels = std::variant<HostSource, DeviceImage>;

/// A part of a source that the caller has rewritten. New sources and changes are numbered by one counter, so a larger
/// number is a later event.
struct SourceChange {
  std::uint64_t number = 0;
  Region region;
};

/// The latest value of that counter.
std::uint64_t last_source_number();

/// One node of a graph: an op with its parameters and inputs, or a source of pixels in memory.
struct DagNode {
  /// Null for a source, which has `pixels` instead.
  const OpDefinition* op = nullptr;
  Params params{{}};
  std::optional<SourcePixels> pixels;
  /// Identifies a source's pixels in the cache. It changes when the source is rebound.
  std::uint64_t source_number = 0;
  /// Oldest first.
  std::vector<SourceChange> changes;
  /// For each input that its op declares, the index of the node that is connected to it.
  std::vector<std::optional<std::size_t>> inputs;
  /// Higher than the rank of each of its inputs. A new connection that agrees with the ranks cannot close a cycle, so
  /// most need no search.
  std::int64_t rank = 0;
  std::string id;
  Pin pin = Pin::none;
  /// Where it was written, as "graph.xml:12"; empty when it was not read from text.
  std::string origin;
  /// Warnings about its parameters. Each starts with the label.
  std::vector<std::string> warnings;
  /// By a parameter's name, the warning that its value caused. The warning is removed when the value is replaced.
  std::map<std::string, std::string> warning_about;
  /// If this node is the result of a graph that was read from text: the nodes of that text whose output nothing reads.
  std::vector<std::size_t> unread;

  std::string_view op_name() const { return op != nullptr ? op->info.name : "source"; }
  /// The node that is connected to the input of this name. Empty too if the op has no such input.
  std::optional<std::size_t> input(std::string_view name = "input") const;
  /// Whether a name, in its canonical spelling, stands for an input. No op may use `input` or `aux` for anything else.
  bool is_input_name(std::string_view name) const;
  /// The nodes that are connected to any input, in the order of the inputs.
  std::vector<std::size_t> connected_inputs() const;
  /// What a message about this node starts with, as "graph.xml:12: crop (id 'face')".
  std::string label() const;
};

inline bool is_save(const DagNode& node) { return node.op != nullptr && node.op->info.saves; }

/// The warning about one of `DagNode::unread`.
inline std::string unread_warning(const DagNode& node) {
  return node.label() + ": nothing reads its output, so it does not run";
}

/// Throws Error, starting with `what`, unless a view keeps the rules of BasicPixels. Its pointer may be null.
void check_view(std::string_view what, const ConstPixels& pixels);

/// The nodes of a graph. A Graph and its Nodes are handles that share one Dag.
struct Dag {
  std::vector<DagNode> nodes;
  std::unordered_map<std::string, std::size_t> ids;
  /// Counts the changes that call for a new plan.
  std::uint64_t revision = 0;
  /// Whether a source has ever been rebound, as for the frames of a film. Plans are then worth keeping for the next
  /// frame.
  bool has_rebound_source = false;
  /// A lower bound on the ranks of all nodes. The upper bound on a node's rank is its index.
  std::int64_t lowest_rank = 0;
};

/// Ranks a node below another that is about to read it. Throws Error, and changes nothing, if that would be a cycle.
void rank_below(Dag& dag, std::size_t source, const DagNode& reader);

/// The files on this machine that a node's parameters name, also within a chain in a string. They need not exist, and
/// may be patterns.
std::vector<std::filesystem::path> files_named_by(const Params& params);

/// The nodes that these results depend on, each after its inputs.
/// Throws Error when one of them lacks a required input or parameter.
std::vector<std::size_t> evaluation_order(const Dag& dag, std::span<const std::size_t> results);

/// Gives the library access to the private parts of Graph and Node.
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
