#pragma once

// The colour part of a block, which is all of BC1 and the second half of BC3. It holds two colours of 5, 6 and 5 bits,
// and 2 bits for each texel. If the first colour is the greater number, three steps lead to the second. Otherwise,
// and only in BC1, there are two steps, and the last index stands for a transparent texel.

#include "ops/compress/bc1_to_bc5/search.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln::compress::bc1_to_bc5 {

/// The steps in the two modes.
inline constexpr int four_colours = 3, three_colours = 2;

/// Some decoders round the colours between the endpoints down. So texels are taken to be this much lighter than they
/// are, and of two colours that are equally near they get the lighter.
inline constexpr float upward_bias = 0.125f;

/// The colours that an endpoint can have, as bytes. A decoder widens a channel by repeating its highest bits below it.
template <class F>
struct Grid565 {
  static Rgba<F> gap() { return {gap_of(5), gap_of(6), gap_of(5), 0}; }
  static Rgba<F> nearest(const Rgba<F>& colour) {
    return {nearest(colour.r, 5), nearest(colour.g, 6), nearest(colour.b, 5), 0};
  }

  static F nearest(const F& value, int bits) {
    // Widening multiplies by the gap and drops the fraction, which on average is this much.
    const float dropped = bits == 5 ? 0.375f : 0.46875f;
    return nearest_whole(nearest_whole((value + dropped) * (1 / gap_of(bits))) * gap_of(bits) - dropped);
  }

  static Int<F> bits_of(const Rgba<F>& colour) {
    return to_int(colour.r) >> 3 << 11 | to_int(colour.g) >> 2 << 5 | to_int(colour.b) >> 3;
  }

private:
  static constexpr float gap_of(int bits) { return bits == 5 ? 8.25f : 4.0625f; }
};

/// The colours of a block, from 0 to 255. With `HasHoles`, alpha is 1 for a texel that counts, and a transparent one is
/// all zeros. Without it, alpha is ignored.
template <bool HasHoles, class F>
class ColourTexels {
public:
  using Steps = Ramp<3, F>;

  explicit ColourTexels(const Block<F>& block) : block_(block) {
    Moments<F> moments;
    for (const Index<F> i : each_texel<F>()) moments.add(block[i], share_of(block[i]));
    count_ = moments.count;
    sum_ = moments.sum;
    mean_ = moments.mean();
    // The axis leads from dark to light.
    const Rgba<F> axis = principal_axis<3>(moments.scatter(), 4);
    axis_ = where(axis.r + axis.g + axis.b < 0, -axis, axis);
    survey();
  }

  static F share_of(const Rgba<F>& texel) { return HasHoles ? texel.a : F{1}; }

  Steps ramp_for(const Start<F>& start) const {
    const F steps = where(count_ < block_pixels, three_colours, start.steps);
    return Steps::spread({steps, start.lowest, start.highest}, axis_, low_, high_);
  }

  Candidate<F> candidate_for(const Steps& ramp) const {
    EndpointFit<F> fit{count_, sum_};
    const F weight_of_step = 1 / ramp.steps();
    for (const Index<F> i : each_texel<F>()) {
      const Rgba<F> texel = block_[i];
      fit.add(texel, ramp.step_of(texel) * weight_of_step * share_of(texel));
    }
    const Endpoints<F> best = fit.best(), ideal{best.first + upward_bias, best.second + upward_bias};
    Endpoints<F> ends =
        rounded(fit, ideal, Grid565<F>{}, {grey(0), grey(least_second_)}, {grey(greatest_first_), grey(white)});
    // Green has finer values than red and blue. If it went its own way, greys would get a green or purple tint.
    ends.first.g = where(green_follows_red_ > 0, Grid565<F>::nearest(ends.first.r, 6), ends.first.g);
    ends.second.g = where(green_follows_red_ > 0, Grid565<F>::nearest(ends.second.r, 6), ends.second.g);
    const Rgba<F> span = ends.second - ends.first;
    return {ramp.steps(), ends,
            error_beyond_mean<3>(fit, ideal, ends, mean_ + upward_bias) + dot<3>(span, span) * cost_of_span};
  }

private:
  static constexpr float white = 255;
  /// GPUs disagree about the steps by a small part of the distance between the endpoints. So a long one has a cost.
  static constexpr float cost_of_span = 1.0f / 4096;

  static Rgba<F> grey(const F& value) { return {value, value, value, 0}; }

  /// Finds how far the texels reach along the axis, and whether they are grey, black or white.
  void survey() {
    F darkest = 3 * white, lightest = 0, tint = 0;
    for (const Index<F> i : each_texel<F>()) {
      const Rgba<F> texel = block_[i];
      const auto counts = share_of(texel) > 0;
      const F along = dot<3>(texel, axis_), total = texel.r + texel.g + texel.b;
      low_ = where(counts, min(low_, along), low_);
      high_ = where(counts, max(high_, along), high_);
      darkest = where(counts, min(darkest, total), darkest);
      lightest = max(lightest, total);
      tint += abs(texel.r - texel.g) + abs(texel.b - texel.g);
    }
    // In a gentle gradient each channel comes very near to the grey on its own. Green that followed red would instead
    // be off in the same direction over whole bands.
    constexpr float gentle = 8;
    green_follows_red_ = where(tint == 0 && lightest - darkest >= 3 * gentle, F{1}, 0);
    // A background of black or white stays exact if it is an endpoint.
    greatest_first_ = where(darkest == 0 && lies_near_line(grey(0)), F{0}, white);
    least_second_ = where(lightest == 3 * white && lies_near_line(grey(white)), F{white}, 0);
  }

  /// Whether the line through the texels passes so near to a colour that it costs little to make it end there.
  auto lies_near_line(const Rgba<F>& colour) const {
    constexpr float near = 8;
    const Rgba<F> offset = colour - mean_;
    const F along = dot<3>(offset, axis_);
    return dot<3>(offset, offset) - along * along * reciprocal_or_zero(dot<3>(axis_, axis_)) < near * near;
  }

  Block<F> block_;
  F count_;
  Rgba<F> sum_, mean_, axis_;
  /// The least and the greatest product of a texel with the axis.
  F low_ = 2 * white, high_ = -2 * white;
  /// 1 or 0.
  F green_follows_red_;
  /// Limits for all channels of the endpoints.
  F greatest_first_, least_second_;
};

/// The two words of the colour part, for texels as `ColourTexels` describes.
template <bool HasHoles, class F>
std::array<Uint<F>, 2> encode_colour(const Block<F>& block, const Effort<F>& effort, const Table<F>& table) {
  constexpr int transparent_index = 3;
  using Texels = ColourTexels<HasHoles, F>;
  const Candidate<F> best = search(Texels{block}, effort, table);

  // The order of the endpoints tells the mode. If they are equal, every texel gets index 0, which suits both modes.
  const Int<F> first = Grid565<F>::bits_of(best.ends.first), second = Grid565<F>::bits_of(best.ends.second);
  const auto swaps = (best.steps == four_colours && first < second) || (best.steps == three_colours && first > second);
  const Endpoints<F> ordered = where(swaps, Endpoints<F>{best.ends.second, best.ends.first}, best.ends);
  const auto ramp = Texels::Steps::between(ordered, best.steps);

  Int<F> indices = 0;
  for (const Index<F> i : each_texel<F>()) {
    const Rgba<F> texel = block[i];
    const F index = index_of(ramp.step_of(texel + upward_bias), best.steps);
    indices |= to_int(where(Texels::share_of(texel) > 0, index, transparent_index)) << (i * 2);
  }
  return {Uint<F>{where(swaps, second | first << 16, first | second << 16)}, Uint<F>{indices}};
}

}  // namespace kiln::compress::bc1_to_bc5
