#pragma once

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

namespace kiln {

/// Whether a value is too far outside 0 to 1 to be an alpha. Filters in other programs leave some a little outside.
constexpr bool is_no_alpha(float value) { return value < -0.1f || value > 1.5f; }

/// Stops a render that would weight by a channel with such a value.
[[noreturn]] inline void refuse_as_alpha(float value) {
  throw Error(fmt::format("the last channel holds {:g}, so it is no alpha; load the image with data=true", value));
}

}  // namespace kiln
