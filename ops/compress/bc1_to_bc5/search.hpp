#pragma once

// BC1 to BC5 are made of two kinds of parts, one for colour and one for a single channel. Both hold two endpoints, and
// for each texel one of a few even steps between them. This is the search for the endpoints that both kinds share.
//
// Given each texel's step, least squares give the best endpoints. Given the endpoints, each texel has a nearest step.
// Doing the two in turn soon settles, but not always on the best result. So the search has several starts.

#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc1_to_bc5 {

/// A first guess at the steps. The texels are spread evenly over them, from the lowest texel to the highest.
template <class Number>
struct Start {
  static constexpr int table_entries = 3;

  /// How many steps lead from one endpoint to the other. That chooses between the two modes of a part.
  Number steps;
  /// Where the lowest and the highest texel lie, in percent of the way between the endpoints.
  Number lowest, highest;
};

/// How long to search.
template <class F>
struct Effort {
  /// The starts, which lie in the formula's table.
  Index<F> first_start, end_of_starts;
  /// How often endpoints are fitted from each start.
  Index<F> rounds;
};

/// Endpoints that a block can store.
template <class F>
struct Candidate {
  F steps;
  Endpoints<F> ends;
  /// The sum of the squared errors, less an amount that is the same for all candidates of a block.
  F error;
};

template <class Mask, class F>
Candidate<F> where(const Mask& test, const Candidate<F>& yes, const Candidate<F>& no) {
  return {where(test, yes.steps, no.steps), where(test, yes.ends, no.ends), where(test, yes.error, no.error)};
}

/// Tells which step is nearest to a texel. `Channels` is 3 for colour, and 1 for a single channel, which is held in
/// red.
template <int Channels, class F>
class Ramp {
public:
  /// A texel lies `dot(texel, direction) + offset` steps from the first endpoint.
  // NOLINTNEXTLINE(modernize-pass-by-value): moving a vector copies it
  Ramp(const F& steps, const Rgba<F>& direction, const F& offset)
      : steps_(steps), direction_(direction), offset_(offset) {}

  /// If the endpoints are equal, every texel is at step 0.
  static Ramp between(const Endpoints<F>& ends, const F& steps) {
    const Rgba<F> span = ends.second - ends.first;
    const Rgba<F> direction = span * (steps * reciprocal_or_zero(dot<Channels>(span, span)));
    return {steps, direction, -dot<Channels>(ends.first, direction)};
  }

  static Ramp of(const Candidate<F>& candidate) { return between(candidate.ends, candidate.steps); }

  /// For texels whose products with `axis` run from `low` to `high`.
  static Ramp spread(const Start<F>& start, const Rgba<F>& axis, const F& low, const F& high) {
    const F steps_per_percent = start.steps * 0.01f;
    const F slope = (start.highest - start.lowest) * steps_per_percent * reciprocal_or_zero(high - low);
    return {start.steps, axis * slope, start.lowest * steps_per_percent - low * slope};
  }

  const F& steps() const { return steps_; }

  F step_of(const Rgba<F>& texel) const {
    return nearest_whole(quick_min(quick_max(dot<Channels>(texel, direction_) + offset_, 0), steps_));
  }

private:
  F steps_;
  Rgba<F> direction_;
  F offset_;
};

/// The index that a block stores for a step. The two endpoints come first, and then the steps between them.
template <class F>
F index_of(const F& step, const F& steps) {
  return where(step == 0, 0, where(step == steps, 1, step + 1));
}

/// Turns the endpoints that least squares give into ones that a block can store. Rounding each on its own would waste
/// precision, since one can make up for the other. So the first is rounded both down and up, the second follows it,
/// and each channel keeps the better pair.
///
/// A `Grid` has `nearest(colour)` and `gap()`, for the values that can be stored. The endpoints stay between `least`
/// and `greatest`.
template <class F, class Grid>
Endpoints<F> rounded(const EndpointFit<F>& fit, const Endpoints<F>& ideal, const Grid& grid, const Endpoints<F>& least,
                     const Endpoints<F>& greatest) {
  const auto allowed_second = [&](const Rgba<F>& second) {
    return quick_min(quick_max(second, least.second), greatest.second);
  };
  const Rgba<F> wanted = ideal.first + (allowed_second(ideal.second) - ideal.second) * fit.compensation_by_first();
  const F compensation = fit.compensation();
  const auto pair_near = [&](const Rgba<F>& near) {
    const Rgba<F> first = grid.nearest(quick_min(quick_max(near, least.first), greatest.first));
    return Endpoints<F>{first, grid.nearest(allowed_second(ideal.second + (first - ideal.first) * compensation))};
  };
  // With half a gap, a value that can be stored as it is might be rounded away in both directions.
  const Rgba<F> nudge = grid.gap() * 0.375f;
  const Endpoints<F> down = pair_near(wanted - nudge), up = pair_near(wanted + nudge);
  const Rgba<F> gain = fit.costs_of_moving(down.first - ideal.first, down.second - ideal.second) -
                       fit.costs_of_moving(up.first - ideal.first, up.second - ideal.second);
  const auto better = [&](const Rgba<F>& if_down, const Rgba<F>& if_up) {
    return Rgba<F>{where(gain.r > 0, if_up.r, if_down.r), where(gain.g > 0, if_up.g, if_down.g),
                   where(gain.b > 0, if_up.b, if_down.b), 0};
  };
  return {better(down.first, up.first), better(down.second, up.second)};
}

/// How much greater the squared error is with `ends` than if every texel became `mean`.
template <int Channels, class F>
F error_beyond_mean(const EndpointFit<F>& fit, const Endpoints<F>& ideal, const Endpoints<F>& ends,
                    const Rgba<F>& mean) {
  return fit.template cost_of_moving<Channels>(ends.first - ideal.first, ends.second - ideal.second) -
         fit.template cost_of_moving<Channels>(mean - ideal.first, mean - ideal.second);
}

/// Finds the endpoints for one part of a block. `texels.ramp_for(start)` gives a Ramp, and `texels.candidate_for(ramp)`
/// the Candidate that suits the steps of that ramp. The best of all starts is fitted once more.
template <class F, class Texels>
Candidate<F> search(const Texels& texels, const Effort<F>& effort, const Table<F>& table) {
  using Steps = typename Texels::Steps;
  Candidate<F> best{.steps = 1, .ends = {}, .error = 1e30f};
  const auto fit_and_keep_best = [&](const Steps& ramp) {
    Candidate<F> next = texels.candidate_for(ramp);
    best = where(next.error < best.error, next, best);
    return next;
  };
  for (const Index<F> start : range(effort.first_start, effort.end_of_starts)) {
    const auto entry = [&](int field) -> F { return table.index_at(start * Start<F>::table_entries + field); };
    Steps ramp = texels.ramp_for({entry(0), entry(1), entry(2)});
    for ([[maybe_unused]] const Index<F> turn : range(effort.rounds)) ramp = Steps::of(fit_and_keep_best(ramp));
  }
  fit_and_keep_best(Steps::of(best));
  return best;
}

/// The loop over a block's texels.
template <class F>
auto each_texel() {
  return range(Index<F>{block_pixels});
}

}  // namespace kiln::compress::bc1_to_bc5
