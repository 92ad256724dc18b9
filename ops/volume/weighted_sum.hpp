#pragma once

#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace kiln::volume {

/// The weights of some samples that lie below each other.
struct Column {
  /// More would not stay in registers.
  static constexpr std::size_t most_weights = 5;

  /// The floats from an output sample's place in the input to the first of the samples.
  std::ptrdiff_t offset;
  std::span<const float> weights;
};
using Sum = std::vector<Column>;

/// Sets each sample of `out` to the `sum`. The corner of `out` has its place at the corner of `in`.
void weighted_sum(Simd simd, const Sum& sum, const ConstFloats& in, const Floats& out);

}  // namespace kiln::volume
