#include "cli/serve/draft.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace kiln::cli::serve {
namespace {

/// Nodes are told apart by their ids, which `EditedGraph::for_rendering` has made unique.
class Drafter {
public:
  Drafter(const RenderSession& session, Node changing, int level)
      : session_(session), changing_(std::move(changing)), level_(level) {}

  Node draft_of(const Node& node) {
    if (const auto made = drafts_.find(node.id()); made != drafts_.end()) return made->second;
    return drafts_.emplace(node.id(), make(node)).first->second;
  }

private:
  Node make(const Node& node) {
    if (!node.inputs().empty() && is_changing(node)) return scaled(node);
    const Region bounds = session_.describe(node).bounds;
    return bounds.bounded() ? reduced(node, bounds) : scaled(node);
  }

  bool is_changing(const Node& node) {
    if (const auto known = changes_.find(node.id()); known != changes_.end()) return known->second;
    const auto feeds_change = [&](const NamedNode& input) { return is_changing(input.node); };
    const bool changes = node == changing_ || std::ranges::any_of(node.inputs(), feeds_change);
    return changes_[node.id()] = changes;
  }

  /// `downsample` keeps the corner where it is, while the scaled nodes expect it nearer to the origin.
  Node reduced(const Node& node, const Region& bounds) const {
    Node small = node.then("downsample", {{"level", level_}});
    if (bounds.x == 0 && bounds.y == 0) return small;
    return small.then("translate", {{"x", (bounds.x >> level_) - bounds.x}, {"y", (bounds.y >> level_) - bounds.y}});
  }

  Node scaled(const Node& node) {
    Node copy = node.graph().add(node.op());
    for (const auto& [name, source] : node.inputs()) copy.set({std::string{name}, draft_of(source)});
    const Params params = node.params();
    for (const Param& param : params.declared()) {
      if (!params.has(param.name)) continue;
      const bool is_number = param.type == ParamType::number || param.type == ParamType::integer;
      if (is_number && param.unit == "pixels" && params.number(param.name) != 0) {
        const double length = std::ldexp(params.number(param.name), -level_);
        const double rounded = param.type == ParamType::integer ? std::round(length) : length;
        copy.set({std::string{param.name}, std::clamp(rounded, param.min, param.max)});
      } else if (params.is_set(param.name)) {
        copy.set({std::string{param.name}, params.spelled(param.name)});
      }
    }
    return copy;
  }

  const RenderSession& session_;
  Node changing_;
  int level_;
  std::map<std::string, bool> changes_;
  std::map<std::string, Node> drafts_;
};

}  // namespace

Node add_draft(const RenderSession& session, const Node& shown, const Node& changing, int level) {
  return Drafter{session, changing, level}.draft_of(shown);
}

}  // namespace kiln::cli::serve
