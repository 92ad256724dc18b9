#pragma once

#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc7 {

/// Texels are whole numbers from 0 to this.
inline constexpr float full = 255;

/// Which of a block's texels are of a kind that must survive encoding. Each field is a set of texels.
template <class F>
struct Traits {
  Int<F> clear, opaque, grey;
  /// Those that have either of the first two colours that occur.
  Int<F> in_two_colours;
};

/// `has_alpha` is 0 if the fourth channel is data like the others. Its ends are then no more precious than other
/// values, so texels count as clear or opaque only if the whole block is.
template <class F>
Traits<F> traits_of(const Block<F>& block, const F& has_alpha) {
  const auto are_equal = [](const Rgba<F>& p, const Rgba<F>& q) { return dot(p - q, p - q) == 0; };
  const Rgba<F> first = block[0];
  Rgba<F> second = first;
  Traits<F> traits;
  for (const Index<F> i : each_texel<F>()) {
    const Rgba<F> texel = block[i];
    const Int<F> bit = Int<F>{1} << i;
    traits.clear |= where(texel.a == 0, bit, 0);
    traits.opaque |= where(texel.a == full, bit, 0);
    traits.grey |= where(texel.r == texel.g && texel.g == texel.b, bit, 0);
    second = where(are_equal(first, second), texel, second);
    traits.in_two_colours |= where(are_equal(texel, first) || are_equal(texel, second), bit, 0);
  }
  traits.clear = where(has_alpha > 0 || traits.clear == all_texels, traits.clear, 0);
  traits.opaque = where(has_alpha > 0 || traits.opaque == all_texels, traits.opaque, 0);
  return traits;
}

}  // namespace kiln::compress::bc7
