#include "ops/volume/value_range.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::volume {
namespace {

/// Turns the result of a reduction into that of `add_channel_ranges`.
struct ChannelRanges {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, F colours, F pooled) {
    const auto widened = [&](F end, F other, float channel) {
      return where(colours > channel, where(at.y > 0, max(end, other), min(end, other)), end);
    };
    const F all = widened(widened(widened(in.r, in.g, 1), in.b, 2), in.a, 3);
    const auto end_of = [&](F own, float channel) {
      return where(colours > channel, where(pooled > 0, all, own), at.y);
    };
    return {end_of(in.r, 0), end_of(in.g, 1), end_of(in.b, 2), end_of(in.a, 3)};
  }
};

Wire add_ranges(Expansion& node, const Reading& image, bool pooled, int channels) {
  Wire ranges = node.add_reduction({.fold = Reduction::Fold::range, .values = image});
  if (image.format.channels() == 1 && channels == 1) return ranges;
  const Format format{.colours = channels, .light = Light::data};
  return node.add_point(formula_of<ChannelRanges>(),
                        {.inputs = {{ranges, ranges.format()}},
                         .format = format,
                         .constants = {static_cast<float>(image.format.colours), pooled ? 1.0f : 0.0f}});
}

}  // namespace

Wire add_range(Expansion& node, const Reading& image) { return add_ranges(node, image, true, 1); }

Wire add_channel_ranges(Expansion& node, const Reading& image, bool pooled) {
  return add_ranges(node, image, pooled, 4);
}

}  // namespace kiln::volume
