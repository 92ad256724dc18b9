#include "ops/vector/raster/stacks.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>

namespace kiln::contour {
namespace {

void paint_over(Coat& coat, const Paint& above) {
  Paint& below = coat.paint;
  const float kept = 1 - above.alpha;
  for (std::size_t c = 0; c < below.samples.size(); ++c) below.samples[c] = above.samples[c] + kept * below.samples[c];
  below.alpha = 1 - kept * (1 - below.alpha);
  coat.is_opaque = below.alpha == 1;
}

}  // namespace

/// The first layer of the group that is open at a depth.
Stacker::Stack::iterator Stacker::group_start(Stack& stack, int depth) {
  return std::find_if(stack.rbegin(), stack.rend(), [&](const Entry& each) { return each.coat.depth < depth; }).base();
}

inline void Stacker::paint(Stack& stack, const Entry& entry) {
  if (entry.edge_count == 0 && !stack.empty()) {
    if (entry.coat.is_opaque) {
      stack.erase(group_start(stack, entry.coat.depth), stack.end());
    } else if (entry.is_flat() && stack.back().is_flat() && stack.back().coat.depth == entry.coat.depth) {
      return paint_over(stack.back().coat, entry.coat.paint);
    }
  }
  stack.push_back(entry);
}

/// Ends the group that lies one deeper than the entry, if it has painted here.
void Stacker::close_group(Stack& stack, const Entry& entry) {
  const auto start = group_start(stack, entry.coat.depth + 1);
  if (start == stack.end()) return;
  if (entry.edge_count > 0 || entry.coat.paint.alpha < 1) return stack.push_back(entry);

  // Opaque and wholly within its clip, a group makes no difference.
  Stack members(start, stack.end());
  stack.erase(start, stack.end());
  for (Entry& member : members) {
    --member.coat.depth;
    paint(stack, member);
  }
}

bool Stacker::same_flat_paint(const Stack& one, const Stack& other) {
  return std::ranges::equal(
      one, other, [](const Entry& a, const Entry& b) { return a.is_flat() && b.is_flat() && a.coat == b.coat; });
}

void Stacker::find_runs() {
  const int columns = run_starts_.columns();
  run_starts_.set(0, true);
  for (const CoatedSpan& each : spans_) {
    run_starts_.set(each.span.first, true);
    run_starts_.set(each.span.end < columns ? each.span.end : 0, true);
  }
  first_columns_.clear();
  for (int column = 0; column < columns; column = run_starts_.find(column + 1, columns, true)) {
    run_starts_.set(column, false);
    run_at_[column] = static_cast<int>(first_columns_.size());
    first_columns_.push_back(column);
  }
  run_at_[columns] = static_cast<int>(first_columns_.size());
}

/// Uses up the spans, from the lowest.
void Stacker::fill_stacks() {
  constexpr std::int64_t layer_operations = 20;
  stacks_.resize(std::max(stacks_.size(), first_columns_.size()));
  for (std::size_t run = 0; run < first_columns_.size(); ++run) stacks_[run].clear();
  CancellationCheck check;
  for (; !spans_.empty(); spans_.pop_back()) {
    const auto& [span, coat] = spans_.back();
    const Entry entry{coats_[coat], coat, span.first_edge, span.edge_count};
    const int first = run_at_[span.first], end = run_at_[span.end];
    for (int run = first; run < end; ++run) {
      entry.coat.source == Coat::Source::group ? close_group(stacks_[run], entry) : paint(stacks_[run], entry);
    }
    check.after(layer_operations * (end - first));
  }
}

inline void Stacker::write_stack(const Stack& stack) {
  for (const Entry& entry : stack) {
    std::uint32_t& coat = written_coats_[entry.origin];
    if (coat >= band_.coats.size() || band_.coats[coat] != entry.coat) {
      coat = static_cast<std::uint32_t>(band_.coats.size());
      band_.coats.push_back(entry.coat);
    }
    band_.layers.push_back({coat, entry.first_edge, entry.edge_count});
  }
}

BandMap Stacker::finish(std::span<const Shading> shadings, std::span<const TileEdge> edges) {
  find_runs();
  fill_stacks();
  band_.runs.clear();
  band_.layers.clear();
  band_.coats.clear();
  written_coats_.assign(coats_.size(), UINT32_MAX);
  for (std::size_t run = 0; run < first_columns_.size(); ++run) {
    if (run > 0 && same_flat_paint(stacks_[run], stacks_[run - 1])) continue;
    band_.runs.push_back({first_columns_[run], static_cast<std::uint32_t>(band_.layers.size())});
    write_stack(stacks_[run]);
  }
  coats_.clear();
  return {band_.runs, band_.layers, band_.coats, {shadings.begin(), shadings.end()}, {edges.begin(), edges.end()}};
}

}  // namespace kiln::contour
