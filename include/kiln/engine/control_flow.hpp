#pragma once

// A formula has no `if` and no `break`. These let it skip work all the same, by loops that may have few turns or none.
// So each body keeps the rules for that of a `range` loop.

#include <kiln/engine/float_interval.hpp>
#include <kiln/engine/formula_values.hpp>

#include <type_traits>

namespace kiln {

/// The greatest count among the pixels that are computed together, rounded up and kept from 0 to `limit`. NaN counts as
/// 0. Which pixels those are depends on the device and the tile, so the result must not change what a pixel becomes.
template <class F>
Index<F> most_of(const F& count, int limit) {
  const F whole = ceil(where(count > 0, min(count, static_cast<float>(limit)), 0));
  if constexpr (std::is_same_v<F, detail::FloatInterval>) {
    return Index<F>::of_constant(whole.high);
  } else {
    return Index<F>{whole.greatest_whole()};
  }
}

/// A loop from 0 whose length differs from pixel to pixel, and is at most `limit`. Pixels that are computed together
/// all take the turns of the longest, so the body must ignore those that are not its own:
///
///     for (const Index<F> i : varying_range(count, 100)) sum = where(i < count, sum + in(to + step * i), sum);
template <class F>
auto varying_range(const F& count, int limit) {
  return range(most_of(count, limit));
}

/// Runs `body` if the flag is 1, and skips it if the flag is 0. The flag is an Index, and may have no other value.
template <class F, class Body>
void only_if(const detail::Uniform<F>& flag, const Body& body) {
  for ([[maybe_unused]] const Index<F> turn : range(flag)) body();
}

}  // namespace kiln
