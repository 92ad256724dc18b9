#pragma once

// Estimates of a block's squared error in each mode. They add up how far the texels lie from their lines, what is lost
// between two indices, and what is lost by rounding the endpoints.

#include "formats/texture/blocks/bc7_modes.hpp"
#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln::compress::bc7 {

// The factors in the next two functions were found by trial on photographs. The result depends little on them.

/// The share of the spread along a line that its indices fail to express.
constexpr float index_loss(int index_bits) {
  constexpr float factor = 0.5f;
  const float steps = (1 << index_bits) - 1;
  return factor / (steps * steps);
}

/// The error that rounded endpoints add to one channel of a block.
constexpr float endpoint_loss(int bits, int p_bits = 0) {
  constexpr float factor = 0.7f, factor_with_p_bits = 0.5f;
  const float step = 1 << (8 - bits);
  return (p_bits > 0 ? factor_with_p_bits : factor) * step * step;
}

/// The estimate for a mode whose lines hold all channels, from the sum of the spreads of its subsets.
template <int Number, class F>
F estimate_for(const Spread<F>& spread) {
  constexpr Mode mode = io::bc7::modes[Number];
  constexpr int channels = mode.alpha_bits > 0 ? 4 : 3;
  return spread.across + spread.along * index_loss(mode.index_bits) +
         channels * endpoint_loss(mode.colour_bits, mode.p_bits_per_subset);
}

/// The error of each channel if it has a line of its own, from its least value to its greatest, with indices of 2 bits
/// and of 3. This is measured rather than estimated, because a lone channel is often a mask, which loses nothing.
template <class F>
std::array<Rgba<F>, 2> lone_errors(const Block<F>& block) {
  Rgba<F> least = block[0], greatest = least;
  for (const Index<F> i : each_texel<F>()) {
    least = min(least, block[i]);
    greatest = max(greatest, block[i]);
  }
  const Rgba<F> extent = max(greatest - least, 1), scale = Rgba<F>{1, 1, 1, 1} / extent;
  const auto error_with = [&](float steps) {
    Rgba<F> sum{};
    for (const Index<F> i : each_texel<F>()) {
      const Rgba<F> index = (block[i] - least) * (scale * steps), miss = index - nearest_whole(index);
      sum += miss * miss;
    }
    return sum * extent * extent * (1 / (steps * steps));
  };
  return {error_with(3), error_with(7)};
}

/// The estimate for a mode with a lone channel, from the spread of the other three and the errors of that one.
template <int Number, int Selection, class F>
F estimate_for(const Spread<F>& three, const std::array<F, 2>& lone) {
  constexpr Mode mode = io::bc7::modes[Number];
  constexpr std::array index_bits{mode.index_bits, mode.second_index_bits};
  return three.across + three.along * index_loss(index_bits[Selection]) + 3 * endpoint_loss(mode.colour_bits) +
         lone[index_bits[1 - Selection] - 2] + endpoint_loss(mode.alpha_bits);
}

}  // namespace kiln::compress::bc7
