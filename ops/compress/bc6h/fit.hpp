#pragma once

// Finds the endpoints that a block would like, before they are rounded to what a mode can store.

#include "ops/compress/bc6h/levels.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/bc6h/texels.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/formula_values.hpp>

#include <array>
#include <limits>

namespace kiln::compress::bc6h {

inline constexpr float huge = std::numeric_limits<float>::max();

/// The levels of one channel at the two endpoints of a subset.
template <class F>
struct Ends {
  F first, second;
};

template <class Mask, class F>
Ends<F> where(const Mask& test, const Ends<F>& yes, const Ends<F>& no) {
  return {where(test, yes.first, no.first), where(test, yes.second, no.second)};
}

/// Something for each channel of each subset.
template <class Value>
using PerLine = std::array<PerChannel<Value>, most_subsets>;

/// How strongly each end of a line is held in its place. A black one is, so that black texels stay exactly black.
template <class F>
Ends<F> pins_of(const PerChannel<Ends<F>>& line) {
  constexpr float pin = 0x1p30f;
  Ends<F> sizes{};
  for (const Ends<F>& ends : line) sizes = {sizes.first + abs(ends.first), sizes.second + abs(ends.second)};
  return {where(sizes.first == 0, F{pin}, 0), where(sizes.second == 0, F{pin}, 0)};
}

/// Improves the ends of one channel by least squares. Unlike in an EndpointFit, each sample has its own importance.
template <class F>
struct ChannelFit {
  Ends<F> ends{};
  /// The sums of the normal equations: the products of the two ends' shares in each sample, and of each with its miss.
  F first_first{}, first_second{}, second_second{}, first_miss{}, second_miss{};

  /// A sample's place runs from 0 at the first end to 1 at the second.
  void add(const F& place, const F& distance, const F& importance) {
    const F of_second = importance * place, of_first = importance - of_second, of_both = of_first * place;
    first_first += of_first - of_both;
    first_second += of_both;
    second_second += of_second * place;
    first_miss += of_first * distance;
    second_miss += of_second * distance;
  }

  /// The damping keeps an end where it is if the samples say little about it.
  Ends<F> improved(const Ends<F>& pins) const {
    constexpr float damping_share = 0.01f, least_damping = 0x1p-30f;
    const F damping = (first_first + second_second) * damping_share + least_damping;
    const F of_first = first_first + damping + pins.first, of_second = second_second + damping + pins.second;
    const F scale = 1 / (of_first * of_second - first_second * first_second);
    return {ends.first + (first_miss * of_second - second_miss * first_second) * scale,
            ends.second + (second_miss * of_first - first_miss * first_second) * scale};
  }
};

/// The best ends for one channel, and how the error grows around them.
template <class F>
struct Wish {
  Ends<F> ends{};
  F first_first{}, first_second{}, second_second{};

  /// An anchor's index must lie in the lower half. If it would not, the line `is_backwards`, and is turned round.
  template <class Mask>
  static Wish of(const Ends<F>& ends, const ChannelFit<F>& fit, const Mask& is_backwards) {
    return {where(is_backwards, Ends<F>{ends.second, ends.first}, ends),
            where(is_backwards, fit.second_second, fit.first_first), fit.first_second,
            where(is_backwards, fit.first_first, fit.second_second)};
  }

  F cost_of(const Ends<F>& stored) const {
    const F first = stored.first - ends.first, second = stored.second - ends.second;
    return first * (first * first_first + 2 * second * first_second) + second * second * second_second;
  }
};

template <class Mask, class F>
Wish<F> where(const Mask& test, const Wish<F>& yes, const Wish<F>& no) {
  return {where(test, yes.ends, no.ends), where(test, yes.first_first, no.first_first),
          where(test, yes.first_second, no.first_second), where(test, yes.second_second, no.second_second)};
}

/// Copies the lines of the blocks that pass a test.
template <class Mask, class Value>
void copy_where(const Mask& test, const PerLine<Value>& from, PerLine<Value>& to) {
  for (int subset = 0; subset < most_subsets; ++subset) {
    for (int c = 0; c < channels; ++c) to[subset][c] = where(test, from[subset][c], to[subset][c]);
  }
}

/// The first line for a subset. Its texels are placed along their principal axis, and each channel is fitted to that.
template <class F>
class FirstFit {
public:
  FirstFit(const Texels<F>& texels, const Partition<F>& partition, const Index<F>& subset)
      : texels_(texels), partition_(partition), subset_(subset), origin_(texels.point(0)) {
    find_axis();
    find_extremes();
  }

  PerChannel<Wish<F>> wishes() const {
    // Without this, nothing would keep a line that passes the bright samples from missing the dark ones wildly.
    constexpr float least_importance = 0.01f;
    const F last_index = partition_.last_index();
    const F per_position = last_index * reciprocal_or_zero(positions_.second - positions_.first);
    PerChannel<ChannelFit<F>> fits{{{extremes_[0]}, {extremes_[1]}, {extremes_[2]}}};
    F anchor_place = 0;
    for (const Index<F> i : each_texel<F>()) {
      const F index = nearest_whole((position_of(i) - positions_.first) * per_position);
      const F place = where(holds(i), index / last_index, 0);
      anchor_place += where(partition_.is_anchor(i), place, 0);
      const PerChannel<Sample<F>> samples = texels_.samples(i);
      for (int c = 0; c < channels; ++c) {
        fits[c].add(place, samples[c].level() - mix(extremes_[c].first, extremes_[c].second, place),
                    where(holds(i), samples[c].importance() + least_importance, 0));
      }
    }
    PerChannel<Wish<F>> wishes;
    for (int c = 0; c < channels; ++c) {
      const Ends<F> ends = fits[c].improved(pins_of(extremes_));
      const auto bounded = [&](const F& level) { return clamp(level, bounds_[c].first, bounds_[c].second); };
      wishes[c] = Wish<F>::of({bounded(ends.first), bounded(ends.second)}, fits[c], anchor_place > 0.5f);
    }
    return wishes;
  }

private:
  auto holds(const Index<F>& i) const { return where(partition_.is_in_second(i), F{1}, 0) == subset_; }
  F position_of(const Index<F>& i) const { return dot<channels>(texels_.point(i) - origin_, axis_); }

  void find_axis() {
    constexpr int iterations = 3;
    Moments<F> moments;
    for (const Index<F> i : each_texel<F>()) moments.add(texels_.point(i) - origin_, where(holds(i), F{1}, 0));
    axis_ = principal_axis<channels>(moments.scatter(), iterations);
  }

  void find_extremes() {
    for (const Index<F> i : each_texel<F>()) {
      const F position = position_of(i);
      const auto is_held = holds(i);
      const auto is_lowest = is_held && position < positions_.first;
      const auto is_highest = is_held && position > positions_.second;
      positions_ = {where(is_lowest, position, positions_.first), where(is_highest, position, positions_.second)};
      const PerChannel<F> texel = texels_[i];
      for (int c = 0; c < channels; ++c) {
        extremes_[c] = {where(is_lowest, texel[c], extremes_[c].first),
                        where(is_highest, texel[c], extremes_[c].second)};
        bounds_[c] =
            where(is_held, Ends<F>{min(bounds_[c].first, texel[c]), max(bounds_[c].second, texel[c])}, bounds_[c]);
      }
    }
  }

  const Texels<F>& texels_;
  const Partition<F>& partition_;
  F subset_;
  /// Texels are measured from one of them, which keeps the sums of their squares precise.
  Rgba<F> origin_, axis_{};
  /// The least and the greatest position along the axis, and the levels of the two texels that lie there.
  Ends<F> positions_{huge, -huge};
  PerChannel<Ends<F>> extremes_{};
  /// The least and the greatest level of each channel.
  PerChannel<Ends<F>> bounds_{positions_, positions_, positions_};
};

template <class F>
PerLine<Wish<F>> first_wishes(const Texels<F>& texels, const Partition<F>& partition, const Index<F>& subsets) {
  PerLine<Wish<F>> wishes{};
  for (const Index<F> subset : range(subsets)) {
    const PerChannel<Wish<F>> line = FirstFit<F>{texels, partition, subset}.wishes();
    for (int n = 0; n < most_subsets; ++n) {
      for (int c = 0; c < channels; ++c) wishes[n][c] = where(F(subset) == n, line[c], wishes[n][c]);
    }
  }
  return wishes;
}

}  // namespace kiln::compress::bc6h
