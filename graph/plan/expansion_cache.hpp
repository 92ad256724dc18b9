#pragma once

#include "graph/plan/steps.hpp"

#include <list>
#include <mutex>

namespace kiln {

/// The record of one node's expansion: its inputs, where its steps are, its result and its warnings.
struct ExpandedNode {
  /// The image on each input that its op declares.
  std::vector<std::optional<Wire>> inputs;
  /// Its steps are those of `Steps::all` from this index to the end.
  std::size_t first_step = 0;
  Wire result;
  /// See `DescribedNode::key`.
  std::uint64_t key = 0;
  std::vector<std::string> warnings;
};

/// Holds the steps of the latest nodes that had to scan pixels in order to expand, so that a later render of the same
/// node need not scan again. It may be used from many threads.
class ExpansionCache {
public:
  /// Keeps a node's steps under a hash of its op, its parameters and the state of its inputs. It does nothing if they
  /// belong to this render alone, as a reader or a writer does.
  void keep(std::uint64_t identity, const ExpandedNode& expanded, const Steps& steps);

  /// Appends the steps that were kept under this hash, if there are any, for another node with these inputs.
  std::optional<ExpandedNode> append(std::uint64_t identity, std::size_t node,
                                     const std::vector<std::optional<Wire>>& inputs, Steps& steps);

private:
  /// A cached expansion. Its ports still name the steps of the render that made it.
  struct Entry {
    std::uint64_t identity = 0;
    ExpandedNode expanded;
    std::vector<Step> steps;
  };

  std::mutex mutex_;
  /// Most recently used first.
  std::list<Entry> entries_;
};

}  // namespace kiln
