#include "graph/plan/expansion_cache.hpp"

#include <algorithm>

namespace kiln {
namespace {

/// The index of the node's input that a port is connected to, or the number of inputs if there is none.
std::size_t input_at(const ExpandedNode& node, Port port) {
  const auto is_there = [&](const std::optional<Wire>& wire) { return wire && WireAccess::port(*wire) == port; };
  return std::ranges::find_if(node.inputs, is_there) - node.inputs.begin();
}

/// Whether a node's steps and result refer to nothing but each other and its inputs.
bool is_self_contained(const ExpandedNode& node, std::span<const Step> steps) {
  const auto is_known = [&](Port port) {
    return port.owner >= node.first_step || input_at(node, port) < node.inputs.size();
  };
  const auto is_plain = [&](const Wire& wire) {
    return is_known(WireAccess::port(wire)) && !WireAccess::has_recipe(wire);
  };
  const auto can_be_kept = [&](const Step& step) {
    return step.as<ReadStep>() == nullptr && step.as<WriteStep>() == nullptr &&
           std::ranges::all_of(step.inputs, is_known, &StepInput::from);
  };
  return is_plain(node.result) && std::ranges::all_of(node.result.smaller_levels(), is_plain) &&
         std::ranges::all_of(steps, can_be_kept);
}

}  // namespace

void ExpansionCache::keep(std::uint64_t identity, const ExpandedNode& expanded, const Steps& steps) {
  constexpr std::size_t most_kept = 32;
  const std::span<const Step> own = std::span{steps.all}.subspan(expanded.first_step);
  if (!is_self_contained(expanded, own)) return;
  const std::scoped_lock lock{mutex_};
  entries_.push_front({identity, expanded, {own.begin(), own.end()}});
  if (entries_.size() > most_kept) entries_.pop_back();
}

std::optional<ExpandedNode> ExpansionCache::append(std::uint64_t identity, std::size_t node,
                                                   const std::vector<std::optional<Wire>>& inputs, Steps& steps) {
  const std::scoped_lock lock{mutex_};
  const auto entry = std::ranges::find(entries_, identity, &Entry::identity);
  if (entry == entries_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, entry);

  const ExpandedNode& old = entry->expanded;
  const std::size_t first_step = steps.all.size();
  const auto moved = [&](Port port) -> Port {
    if (port.owner < old.first_step) return WireAccess::port(*inputs[input_at(old, port)]);
    return {port.owner - old.first_step + first_step, port.output};
  };
  const auto moved_wire = [&](const Wire& wire) {
    return WireAccess::wire(wire.info(), moved(WireAccess::port(wire)));
  };

  for (const Step& kept : entry->steps) {
    Step& step = steps.all.emplace_back(kept);
    step.node = node;
    for (StepInput& input : step.inputs) input.from = moved(input.from);
  }
  std::vector<Wire> levels;
  for (const Wire& level : old.result.smaller_levels()) levels.push_back(moved_wire(level));
  return ExpandedNode{inputs, first_step, moved_wire(old.result).with_smaller_levels(std::move(levels)), old.key,
                      old.warnings};
}

}  // namespace kiln
