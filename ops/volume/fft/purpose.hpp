#pragma once

#include <cstdint>

namespace kiln::volume {

/// What a convolution is for. That decides how an FFT treats its rounding errors, and how large its windows may be.
enum class Purpose : std::uint8_t {
  /// A result that is too faint to be told from the errors is taken to be zero, so that black stays black.
  filter,
  /// Such a result is raised to the size of the errors. None is then far below the exact one, so it is safe to divide
  /// by. No sample or weight may be negative.
  deconvolution
};

}  // namespace kiln::volume
