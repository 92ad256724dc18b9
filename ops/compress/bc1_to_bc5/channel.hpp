#pragma once

// The part of a block that holds one channel. It is all of BC4, each half of BC5, and the alpha of BC3. It has two
// endpoints of 8 bits, and 3 bits for each texel. If the first endpoint is the greater, seven steps lead to the second.
// Otherwise there are five, and the last two indices stand for the extremes: the least and the greatest value of all.

#include "ops/compress/bc1_to_bc5/search.hpp"
#include "ops/compress/block_bits.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc1_to_bc5 {

/// The steps in the two modes.
inline constexpr int eight_values = 7, six_values = 5;

/// 0 and 255, or -127 and 127 with a sign.
template <class F>
struct Extremes {
  F least, greatest;
};

template <class F>
F distance_to_nearer(const Extremes<F>& extremes, const F& value) {
  return min(value - extremes.least, extremes.greatest - value);
}

/// One channel as a colour, for the functions that take one.
template <class F>
Rgba<F> in_red(const F& value) {
  return {value, 0, 0, 0};
}

/// The values that an endpoint can have.
template <class F>
struct WholeNumbers {
  static Rgba<F> gap() { return in_red(F{1}); }
  static Rgba<F> nearest(const Rgba<F>& value) { return in_red(nearest_whole(value.r)); }
};

/// The values of one channel of a block, which `read(index)` gives.
template <class F, class Read>
class ChannelTexels {
public:
  using Steps = Ramp<1, F>;

  ChannelTexels(const Read& read, const Extremes<F>& extremes) : read_(read), extremes_(extremes) {
    all_ = group_beyond(-1);
    inner_ = group_beyond((all_.high - all_.low) * margin_of_span);
  }

  Steps ramp_for(const Start<F>& start) const {
    const Group group = group_for(start.steps);
    // Endpoints are whole numbers, and those around the texels are the likeliest.
    return Steps::spread(start, in_red(F{1}), floor(group.low), ceil(group.high));
  }

  Candidate<F> candidate_for(const Steps& ramp) const {
    const Group group = group_for(ramp.steps());
    EndpointFit<F> fit{group.count, in_red(group.sum)};
    const F weight_of_step = 1 / ramp.steps();
    for (const Index<F> i : each_texel<F>()) {
      const F value = read_(i), weight = ramp.step_of(in_red(value)) * weight_of_step;
      fit.add(in_red(value), where(distance_to_nearer(extremes_, value) > group.margin, weight, 0));
    }
    // A texel at an extreme must stay exact. If the mode has no index for that, the extreme becomes an endpoint.
    const auto &least = extremes_.least, &greatest = extremes_.greatest;
    const F greatest_first = where(group.low == least, least, greatest);
    const F least_second = where(group.high == greatest, greatest, least);
    const Endpoints<F> ideal = fit.best();
    const Endpoints<F> ends = rounded(fit, ideal, WholeNumbers<F>{}, {in_red(least), in_red(least_second)},
                                      {in_red(greatest_first), in_red(greatest)});
    const F span = ends.second.r - ends.first.r;
    return {ramp.steps(), ends,
            group.error + error_beyond_mean<1>(fit, ideal, ends, in_red(group.mean)) + span * span * cost_of_span};
  }

  /// Whole numbers that are at most seven apart can all be exact, which a search may miss. Others keep what it found.
  Candidate<F> exact_or(const Candidate<F>& found) const {
    F fractions = 0;
    for (const Index<F> i : each_texel<F>()) fractions += abs(read_(i) - nearest_whole(read_(i)));
    const auto is_exact = fractions == 0 && all_.high - all_.low <= eight_values;
    const F span = where(all_.low == all_.high, F{0}, eight_values), first = min(all_.low, extremes_.greatest - span);
    return {where(is_exact, eight_values, found.steps),
            where(is_exact, Endpoints<F>{in_red(first), in_red(first + span)}, found.ends), 0};
  }

private:
  /// With six values, a texel is left to an extreme if it is this near, as a share of the span of all texels.
  static constexpr float margin_of_span = 1.0f / 16;
  /// Of endpoints that are equally good, this prefers the nearest, whose steps depend least on a decoder's rounding.
  /// It never outweighs an error of 1 in one texel.
  static constexpr float cost_of_span = 1.0f / (256 * 256);

  /// The texels that lie further than a margin from both extremes. The steps need to serve only those.
  struct Group {
    F margin, count, sum, mean, low, high;
    /// The squared error if they all become their mean, and the other texels become an extreme.
    F error;
  };

  Group group_beyond(const F& margin) const {
    F count = 0, sum = 0, low = extremes_.greatest, high = extremes_.least;
    for (const Index<F> i : each_texel<F>()) {
      const F value = read_(i);
      const auto belongs = distance_to_nearer(extremes_, value) > margin;
      count += where(belongs, F{1}, 0);
      sum += where(belongs, value, 0);
      low = where(belongs, min(low, value), low);
      high = where(belongs, max(high, value), high);
    }
    const F mean = sum / max(count, 1);
    F error = 0;
    for (const Index<F> i : each_texel<F>()) {
      const F value = read_(i), to_extreme = distance_to_nearer(extremes_, value);
      const F distance = where(to_extreme > margin, value - mean, to_extreme);
      error += distance * distance;
    }
    return {margin, count, sum, mean, low, high, error};
  }

  Group group_for(const F& steps) const {
    const auto field = [&](F Group::*member) { return where(steps == six_values, inner_.*member, all_.*member); };
    return {field(&Group::margin), field(&Group::count), field(&Group::sum),  field(&Group::mean),
            field(&Group::low),    field(&Group::high),  field(&Group::error)};
  }

  Read read_;
  Extremes<F> extremes_;
  /// The groups for the modes with eight values and with six.
  Group all_, inner_;
};

/// Writes the 64 bits for a channel into a code, from `position` on. `read(index)` gives a texel's value.
template <class F, class Read>
void encode_channel(const Read& read, const Extremes<F>& extremes, const Effort<F>& effort, const Table<F>& table,
                    BlockCode<F>& code, const Index<F>& position) {
  constexpr int index_of_least = 6, index_of_greatest = 7;
  const ChannelTexels<F, Read> texels{read, extremes};
  const Candidate<F> best = texels.exact_or(search(texels, effort, table));

  // The order of the endpoints tells the mode. If they are equal, every texel gets index 0, which suits both modes.
  const auto has_extremes = best.steps == six_values;
  const F low = min(best.ends.first.r, best.ends.second.r), high = max(best.ends.first.r, best.ends.second.r);
  const F first = where(has_extremes, low, high), second = where(has_extremes, high, low);
  put_bits<F>(code, position, (to_int(first) & 0xff) | (to_int(second) & 0xff) << 8);

  const auto ramp = Ramp<1, F>::between({in_red(first), in_red(second)}, best.steps);
  const F gap = (second - first) / best.steps, middle = (extremes.least + extremes.greatest) * 0.5f;
  for (const Index<F> i : each_texel<F>()) {
    const F value = read(i), step = ramp.step_of(in_red(value));
    const auto takes_extreme = has_extremes && distance_to_nearer(extremes, value) < abs(first + step * gap - value);
    const F extreme = where(value < middle, F{index_of_least}, index_of_greatest);
    put_bits<F>(code, position + 16 + i * 3, to_int(where(takes_extreme, extreme, index_of(step, best.steps))));
  }
}

}  // namespace kiln::compress::bc1_to_bc5
