#pragma once

// Rounds endpoints to what a mode can store, and chooses the mode. Modes trade precision for reach: the more bits the
// first endpoint has, the closer to it the others must lie.

#include "ops/compress/bc6h/fit.hpp"
#include "ops/compress/bc6h/levels.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/bc6h/texels.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc6h {

/// The levels that endpoints of so many bits can have. A code is the number of such a level, with its sign.
template <class F>
class Grid {
public:
  Grid(const Int<F>& endpoint_bits, const Levels<F>& levels)
      : greatest_level_(levels.greatest()),
        step_(to_float(Int<F>{1} << (level_bits - endpoint_bits))),
        per_step_(1 / step_),
        offset_(where(step_ > 1, step_ * 0.5f, 0)),
        greatest_code_((greatest_level_ + 1) * per_step_ - 1) {}

  /// The level must lie in the texture's range.
  F code_near(const F& level) const {
    return with_sign_of(clamp(nearest_whole((abs(level) - offset_) * per_step_), 0, greatest_code_), level);
  }

  /// The same as `io::bc6h::unquantise`.
  F level_of(const F& code) const {
    const F size = abs(code);
    return where(size > 0, with_sign_of(where(size < greatest_code_, size * step_ + offset_, greatest_level_), code),
                 0);
  }

private:
  F greatest_level_, step_, per_step_, offset_, greatest_code_;
};

/// Endpoints as a decoder sees them, and the mode that stores them, as its place in `io::bc6h::modes`.
template <class F>
struct Rounded {
  F mode{};
  PerLine<Ends<F>> ends{};
};

template <class F>
class Rounder {
public:
  Rounder(const Texels<F>& texels, const PerLine<Wish<F>>& wishes, const Table<F>& table)
      : texels_(texels), wishes_(wishes), table_(table) {}

  /// Tries those modes from `first` up to `end` that have so many subsets, and returns the one that costs least.
  Rounded<F> best(const Index<F>& first, const Index<F>& end, const F& subsets) const {
    Rounded<F> best;
    F least_cost = huge;
    for (const Index<F> mode : range(first, end)) {
      PerLine<Ends<F>> ends;
      const F cost = round_to(mode, subsets, ends);
      const auto is_better = cost < least_cost && F(field(mode, mode_column::subsets)) == subsets;
      least_cost = where(is_better, cost, least_cost);
      best.mode = where(is_better, F(mode), best.mode);
      copy_where(is_better, ends, best.ends);
    }
    return best;
  }

private:
  Index<F> field(const Index<F>& mode, int column) const { return table_.index_at(mode_row(mode) + column); }

  /// Grey would take on a tint if one of its channels reached further than the others.
  PerChannel<F> reach_of(const Index<F>& mode) const {
    PerChannel<F> reach;
    for (int c = 0; c < channels; ++c) reach[c] = F(field(mode, mode_column::reach + c));
    const F least = min(min(reach[0], reach[1]), reach[2]);
    for (F& own : reach) own = where(texels_.are_grey(), least, own);
    return reach;
  }

  /// Fills in the ends, and estimates the error that their rounding adds. An end that is out of reach is drawn in.
  F round_to(const Index<F>& mode, const F& subsets, PerLine<Ends<F>>& ends) const {
    const Grid<F> grid{field(mode, mode_column::endpoint_bits), texels_.levels()};
    const PerChannel<F> reach = reach_of(mode);
    std::array<F, most_subsets> costs{};
    for (int c = 0; c < channels; ++c) {
      const F base = grid.code_near(wishes_[0][c].ends.first);
      const auto stored = [&](const F& level) {
        return grid.level_of(clamp(grid.code_near(level), base - reach[c], base + reach[c] - 1));
      };
      for (int subset = 0; subset < most_subsets; ++subset) {
        const Wish<F>& wish = wishes_[subset][c];
        const F first = subset == 0 ? grid.level_of(base) : stored(wish.ends.first);
        ends[subset][c] = {first, stored(wish.ends.second)};
        costs[subset] += wish.cost_of(ends[subset][c]);
      }
    }
    return costs[0] + where(subsets > 1, costs[1], 0);
  }

  const Texels<F>& texels_;
  const PerLine<Wish<F>>& wishes_;
  const Table<F>& table_;
};

}  // namespace kiln::compress::bc6h
