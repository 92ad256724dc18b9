#pragma once

#include <kiln/engine/export.hpp>

// When an array has four channels, kiln guesses that the last is alpha: see `Metadata::alpha_is_guessed`.

namespace kiln {

/// Whether a value is too far outside 0 to 1 to be an alpha. Filters in other programs leave some a little outside.
constexpr bool is_no_alpha(float value) { return value < -0.1f || value > 1.5f; }

/// Throws the Error for a guessed alpha channel that holds such a value.
[[noreturn]] KILN_API void refuse_as_alpha(float value);

}  // namespace kiln
