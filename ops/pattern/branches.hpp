#pragma once

#include <kiln/engine/formula_values.hpp>

// A formula has no `if` and no `break`. These let it skip work all the same, by loops that may have no turn.

namespace kiln::pattern {

/// Runs `body` if the flag is 1, and skips it if the flag is 0. The rules for the body of a `range` loop apply.
template <class Flag, class Body>
void only_if(const Flag& flag, const Body& body) {
  for ([[maybe_unused]] const auto turn : range(flag)) body();
}

/// The greatest of a whole number over the pixels that are computed together, as the length of a loop. Which pixels
/// those are varies, so further turns must leave unchanged a pixel that asked for fewer.
template <class F>
Index<F> most_of(const F& turns) {
  return Index<F>{turns.greatest_whole()};
}

}  // namespace kiln::pattern
