#pragma once

// Finds the endpoints of one part of a block, in any mode.

#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/line.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/bc7/traits.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/formula_values.hpp>

#include <limits>

namespace kiln::compress::bc7 {

/// An error that every fit beats.
inline constexpr float no_fit = std::numeric_limits<float>::max();

/// How long a fit searches.
template <class F>
struct Search {
  /// From how many pairs of endpoints it starts, and how often it improves each.
  Index<F> starts = 1, rounds = 1;
};

template <class F>
struct Fit {
  Endpoints<F> ends{};
  /// The sum of the squared errors of the decoded texels.
  F error = no_fit;
};

/// The part and its pins must outlive it.
template <class F>
class PartFitter {
public:
  PartFitter(const Block<F>& block, const Part<F>& part, const Pins<F>& pins)
      : block_(block), part_(part), pins_(pins), quantiser_(part) {
    for (const Index<F> i : each_texel<F>()) moments_.add(texel(i), share(i));
  }

  /// Takes turns at choosing the best indices for the endpoints, and the best endpoints for the indices.
  Fit<F> fit(const Search<F>& search) const {
    const Endpoints<F> extent = extent_along_axis();
    Fit<F> best;
    for (const Index<F> start : range(search.starts)) {
      EndpointFit<F> next = assign_indices(starting_ends(extent, start)).next;
      for ([[maybe_unused]] const Index<F> round : range(search.rounds)) {
        const Endpoints<F> ends = storable_ends(next);
        const Assignment assignment = assign_indices(ends);
        best.ends = where(assignment.error < best.error, ends, best.ends);
        best.error = min(best.error, assignment.error);
        next = assignment.next;
      }
    }
    return best;
  }

private:
  struct Assignment {
    F error;
    /// It holds the weights of the indices that were chosen.
    EndpointFit<F> next;
  };

  Rgba<F> texel(const Index<F>& i) const { return block_[i] * part_.channels; }
  F share(const Index<F>& i) const { return where(holds<F>(part_.texels, i), F{1}, 0); }

  /// The stretch of the principal axis that the texels cover.
  Endpoints<F> extent_along_axis() const {
    constexpr int iterations = 3;
    const Rgba<F> mean = moments_.mean(), either_way = principal_axis(moments_.scatter(), iterations);
    const Rgba<F> axis = either_way * where(either_way.a < 0, F{-1}, 1);
    F least = 0, greatest = 0;
    for (const Index<F> i : each_texel<F>()) {
      const F along = dot(block_[i] - mean, axis) * share(i);
      least = min(least, along);
      greatest = max(greatest, along);
    }
    const Rgba<F> unit = axis * reciprocal_or_zero(dot(axis, axis));
    return {mean + unit * least, mean + unit * greatest};
  }

  /// The first of 16 starts is the extent itself. The others move its ends by up to the distance between two indices.
  /// That gives the texels other indices, which may suit them better.
  Endpoints<F> starting_ends(const Endpoints<F>& extent, const Int<F>& start) const {
    const Rgba<F> step = (extent.second - extent.first) / to_float(Int<F>{1} << part_.index_bits);
    // Each end takes every other bit of the start. One moves it a step outwards, and the next half a step inwards.
    const auto outwards = [](const Int<F>& bits) { return to_float(bits & 1) - to_float(bits >> 2 & 1) * 0.5f; };
    return {extent.first - step * outwards(start), extent.second + step * outwards(start >> 1)};
  }

  Assignment assign_indices(const Endpoints<F>& ends) const {
    const Palette<F> palette{ends, part_, pins_};
    Assignment result{0, {moments_.count, moments_.sum}};
    for (const Index<F> i : each_texel<F>()) {
      const Rgba<F> wanted = texel(i);
      const F counts = share(i), weight = palette.weight_of(palette.index_of(wanted));
      const Rgba<F> miss = palette.colour_at(weight) - wanted;
      result.error += dot(miss, miss) * counts;
      result.next.add(wanted, weight * counts);
    }
    return result;
  }

  /// Tries each choice of P-bits. The second endpoint makes up for the rounding of the first as far as it can.
  Endpoints<F> storable_ends(const EndpointFit<F>& fit) const {
    const Endpoints<F> ideal = fit.best();
    const Rgba<F> first_wanted = Pins<F>::applied(pins_.first, ideal.first);
    const F compensation = fit.compensation(), choices = to_float(Int<F>{1} << part_.p_bits);
    Fit<F> best;
    // The choices are 00, 11, 01 and 10, so a mode with fewer P-bits takes the first one or two.
    for (const Index<F> choice : varying_range(choices, 4)) {
      const Int<F> bits = choice;
      const Rgba<F> first = quantiser_(first_wanted, to_float(bits & 1)), moved = first - ideal.first;
      const Rgba<F> second_wanted = Pins<F>::applied(pins_.second, ideal.second + moved * compensation);
      const Endpoints<F> ends{first, quantiser_(second_wanted, to_float((bits ^ bits >> 1) & 1))};
      const F cost = fit.cost_of_moving(moved, ends.second - ideal.second);
      const auto is_better = choice < choices && pins_.are_kept_by(ends) && cost < best.error;
      best = {where(is_better, ends, best.ends), where(is_better, cost, best.error)};
    }
    return best.ends;
  }

  const Block<F>& block_;
  const Part<F>& part_;
  const Pins<F>& pins_;
  Quantiser<F> quantiser_;
  Moments<F> moments_;
};

}  // namespace kiln::compress::bc7
