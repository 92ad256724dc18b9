#pragma once

#include "ops/compress/bc7/layout.hpp"

#include <kiln/engine/formula_values.hpp>

#include <array>
#include <limits>

namespace kiln::compress::bc7 {

/// The layouts with the least estimates so far, in order.
template <class F>
class Shortlist {
public:
  static constexpr int length = 12;

  Shortlist() { entries_.fill(std::numeric_limits<int>::max()); }

  /// The estimate must not be negative.
  void offer(const Int<F>& layout, const F& estimate) {
    // The bits of such floats sort as the floats do. The layout takes the place of the least significant.
    Int<F> entry = (Int<F>{bits_of(estimate)} & ~layout_mask) | layout;
    for (Int<F>& held : entries_) {
      const Int<F> lesser = min(held, entry);
      entry = max(held, entry);
      held = lesser;
    }
  }

  /// Removes the best layout and returns it.
  Int<F> take() {
    const Int<F> best = entries_[0];
    for (int place = 1; place < length; ++place) entries_[place - 1] = entries_[place];
    return best & layout_mask;
  }

private:
  static constexpr int layout_mask = (1 << layout_bits) - 1;

  std::array<Int<F>, length> entries_;
};

}  // namespace kiln::compress::bc7
