#pragma once

#include <kiln/engine/formula_values.hpp>

#include <array>
#include <limits>

namespace kiln::compress {

/// The candidates with the least estimates so far, in order. A candidate is a number of `CandidateBits` bits.
template <class F, int Length, int CandidateBits>
class Shortlist {
public:
  Shortlist() { entries_.fill(std::numeric_limits<int>::max()); }

  /// The estimate must not be negative.
  void offer(const Int<F>& candidate, const F& estimate) {
    // The bits of such floats sort as the floats do. The candidate takes the place of the least significant.
    Int<F> entry = (Int<F>{bits_of(estimate)} & ~candidate_mask) | candidate;
    for (Int<F>& held : entries_) {
      const Int<F> lesser = min(held, entry);
      entry = max(held, entry);
      held = lesser;
    }
  }

  /// Removes the best candidate and returns it.
  Int<F> take() {
    const Int<F> best = entries_[0];
    for (int place = 1; place < Length; ++place) entries_[place - 1] = entries_[place];
    return best & candidate_mask;
  }

private:
  static constexpr int candidate_mask = (1 << CandidateBits) - 1;

  std::array<Int<F>, Length> entries_;
};

}  // namespace kiln::compress
