#pragma once

#include <cstdint>

namespace kiln::volume {

/// What becomes of a result that is too small to be told from the rounding errors of an FFT.
enum class FaintResults : std::uint8_t {
  /// It is taken to be zero, so that black stays black.
  zero,
  /// It is raised to the size of those errors. No result is then far below the exact one, so it is safe to divide by.
  /// This is only for samples and weights of which none is negative.
  raised
};

}  // namespace kiln::volume
