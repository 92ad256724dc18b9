#include "ops/vector/raster/stacks.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>

namespace kiln::contour {
namespace {

/// The layers of one run, lowest first.
class Stack {
public:
  void paint(const Layer& layer) {
    if (layer.is_flat() && layer.paint.alpha == 1) layers_.erase(group_start(layer.depth), layers_.end());
    if (layer.is_flat() && !layers_.empty() && layers_.back().is_flat() && layers_.back().depth == layer.depth) {
      paint_over(layers_.back().paint, layer.paint);
    } else {
      layers_.push_back(layer);
    }
  }

  /// Ends the group that lies one deeper than the layer, if it has painted here.
  void close(const Layer& layer) {
    const auto start = group_start(layer.depth + 1);
    if (start == layers_.end()) return;
    if (layer.edge_count > 0 || layer.paint.alpha < 1) return layers_.push_back(layer);

    // Opaque and wholly within its clip, a group makes no difference.
    std::vector<Layer> members(start, layers_.end());
    layers_.erase(start, layers_.end());
    for (Layer& member : members) {
      --member.depth;
      paint(member);
    }
  }

  /// The same where the group is clipped away.
  void discard(const Layer& layer) { layers_.erase(group_start(layer.depth + 1), layers_.end()); }

  const std::vector<Layer>& layers() const { return layers_; }

  bool same_flat_paint(const Stack& other) const {
    const auto same = [](const Layer& a, const Layer& b) { return a.is_flat() && b.is_flat() && a.paint == b.paint; };
    return std::equal(layers_.begin(), layers_.end(), other.layers_.begin(), other.layers_.end(), same);
  }

private:
  static void paint_over(Paint& below, const Paint& above) {
    const float kept = 1 - above.alpha;
    for (std::size_t c = 0; c < below.samples.size(); ++c)
      below.samples[c] = above.samples[c] + kept * below.samples[c];
    below.alpha = 1 - kept * (1 - below.alpha);
  }

  /// The first layer of the group that is open at a depth.
  std::vector<Layer>::iterator group_start(int depth) {
    return std::find_if(layers_.rbegin(), layers_.rend(), [&](const Layer& layer) { return layer.depth < depth; })
        .base();
  }

  std::vector<Layer> layers_;
};

/// The columns at which a span starts or ends, then the band's end.
std::vector<int> run_starts(std::span<const Coat> coats, int columns) {
  std::vector<int> starts{0, columns};
  for (const Coat& coat : coats) {
    for (const Span& span : coat.spans) {
      if (starts.back() != span.first) starts.push_back(span.first);
      starts.push_back(span.end);
    }
  }
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

void apply_coat(const Coat& coat, const std::vector<int>& starts, std::vector<Stack>& stacks) {
  Layer layer = coat.layer;
  std::size_t run = 0;
  const auto skip_to = [&](std::size_t next) {
    for (; layer.closes_group != 0 && run < next; ++run) stacks[run].discard(layer);
    run = next;
  };
  for (const Span& span : coat.spans) {
    if (starts[run] != span.first) skip_to(std::lower_bound(starts.begin(), starts.end(), span.first) - starts.begin());
    layer.first_edge = span.first_edge;
    layer.edge_count = span.edge_count;
    for (; starts[run] < span.end; ++run) layer.closes_group != 0 ? stacks[run].close(layer) : stacks[run].paint(layer);
  }
  skip_to(stacks.size());
}

}  // namespace

TileMap stack_coats(std::span<const Coat> coats, std::span<const TileEdge> edges, int columns) {
  const std::vector<int> starts = run_starts(coats, columns);
  std::vector<Stack> stacks(starts.size() - 1);
  CancellationCheck check;
  for (const Coat& coat : coats) {
    check.after(std::ssize(stacks));
    apply_coat(coat, starts, stacks);
  }

  TileMap band;
  band.edges.reserve(edges.size());
  for (std::size_t run = 0; run < stacks.size(); ++run) {
    if (run > 0 && stacks[run].same_flat_paint(stacks[run - 1])) continue;
    band.runs.push_back({starts[run], static_cast<std::uint32_t>(band.layers.size())});
    for (Layer layer : stacks[run].layers()) {
      const auto own = edges.subspan(layer.first_edge, layer.edge_count);
      layer.first_edge = static_cast<std::uint32_t>(band.edges.size());
      band.layers.push_back(layer);
      band.edges.insert(band.edges.end(), own.begin(), own.end());
    }
  }
  return band;
}

}  // namespace kiln::contour
