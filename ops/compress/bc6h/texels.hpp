#pragma once

// What counts as an error. It is relative, since a texture of high range may be seen at any exposure. But on a
// logarithmic scale 0 is very far from a thousandth, and a line that tried to tell the two apart in the green of a red
// texel would spoil the red. So each texel has a floor, and values far below it count as nearly equal.

#include "ops/compress/bc6h/levels.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc6h {

template <class F>
auto each_texel() {
  return range(Index<F>{block_pixels});
}

/// The levels of a pixel's colour, and in the place of alpha the greatest size among them.
template <class F>
Rgba<F> levels_of(const Rgba<F>& values, const Levels<F>& levels) {
  const F r = levels.level_of(values.r), g = levels.level_of(values.g), b = levels.level_of(values.b);
  return {r, g, b, max(max(abs(r), abs(g)), abs(b))};
}

/// How far a sample lies from a line, in levels, and how much the square of that counts.
template <class F>
struct Miss {
  F distance, importance;
};

/// One channel of a texel.
template <class F>
class Sample {
public:
  Sample(const F& level, const F& floor, const Levels<F>& levels)
      : level_(level), value_(levels.value_of(level)), floor_(levels.value_of(floor)), size_(abs(value_) + floor_) {}

  const F& level() const { return level_; }

  /// The square of the relative error if the sample is decoded to a value. It is the same for a half as for twice the
  /// right value, and grows faster than the square of their distance in stops, so one wild texel outweighs many others.
  F error_of(const F& decoded) const {
    const F difference = value_ - decoded;
    return difference * difference / divisor_for(decoded);
  }

  /// How much a small distance in levels counts. It is near 1 above the floor.
  F importance() const {
    const F slope = power_of_two_in(value_) / size_;
    return slope * slope;
  }

  /// The same error as `error_of` gives, in the form that least squares need. The distance is at most a few stops.
  Miss<F> miss_of(const F& decoded, const Levels<F>& levels) const {
    const F per_stop = power_of_two_in(max(abs(value_), abs(decoded)));
    return {(value_ - decoded) / per_stop * levels.stop(), per_stop * per_stop / divisor_for(decoded)};
  }

private:
  /// Between two powers of two, a value grows evenly with its level. Over that stop it grows by the lesser power.
  static F power_of_two_in(const F& value) {
    constexpr int exponent_mask = 0x7f800000;
    return from_bits(bits_of(value) & exponent_mask);
  }

  /// The product of the two sizes, each with the floor added. It is less if their signs differ, so that a value on the
  /// wrong side of 0 is always worse than 0.
  F divisor_for(const F& decoded) const { return max(value_ * decoded, 0) + (size_ + abs(decoded)) * floor_; }

  F level_, value_, floor_, size_;
};

/// A block of the results of `levels_of`.
template <class F>
class Texels {
public:
  Texels(const Block<F>& block, const Levels<F>& levels) : block_(block), levels_(levels) {
    Rgba<F> least = block[0], greatest = least;
    for (const Index<F> i : each_texel<F>()) {
      const Rgba<F> texel = block[i];
      least = min(least, texel);
      greatest = max(greatest, texel);
      tint_ = max(tint_, abs(texel.r - texel.g) + abs(texel.b - texel.g));
    }
    const F brightest = greatest.a;
    block_floor_ = max(min(brightest, levels.level_of(1)) - levels.stop() * block_stops, 0);
    const Rgba<F> on_both_sides = min(greatest, -least);
    const auto crosses_zero = max(max(on_both_sides.r, on_both_sides.g), on_both_sides.b) > block_floor_;
    channel_depth_ = levels.stop() * where(crosses_zero, F{channel_stops_across_zero}, channel_stops);
    ceiling_ = brightest + levels.stop() * overshoot_stops;
  }

  const Levels<F>& levels() const { return levels_; }
  auto are_grey() const { return tint_ == 0; }

  /// Keeps an endpoint from being much brighter than every texel.
  F clamped(const F& level) const { return levels_.clamped(clamp(level, -ceiling_, ceiling_)); }

  PerChannel<F> operator[](const Index<F>& i) const {
    const Rgba<F> texel = block_[i];
    return {texel.r, texel.g, texel.b};
  }

  PerChannel<Sample<F>> samples(const Index<F>& i) const {
    const Rgba<F> texel = block_[i];
    const F floor = max(texel.a - channel_depth_, block_floor_);
    return {{{texel.r, floor, levels_}, {texel.g, floor, levels_}, {texel.b, floor, levels_}}};
  }

  /// A texel as a point among the others. The levels around 0 that lie below every floor are squeezed together, so that
  /// distances between such points resemble errors.
  Rgba<F> point(const Index<F>& i) const {
    constexpr float squeezed_out = 63.0f / 64;
    return map_rgb(block_[i],
                   [&](const F& level) { return level - clamp(level, -block_floor_, block_floor_) * squeezed_out; });
  }

private:
  /// A texel's floor lies so many stops below its brightest channel. A line that crosses 0 wastes most of its colours
  /// on tiny values, so in such a block the small channels must give way sooner to the large.
  static constexpr float channel_stops = 6, channel_stops_across_zero = 2;
  /// The floor also lies at most so many stops below the block's brightest texel. That counts as no brighter than 1, or
  /// the sky around a sun would be neglected.
  static constexpr float block_stops = 7;
  static constexpr float overshoot_stops = 0.25f;

  Block<F> block_;
  Levels<F> levels_;
  /// All are in levels.
  F block_floor_, channel_depth_, ceiling_, tint_;
};

}  // namespace kiln::compress::bc6h
