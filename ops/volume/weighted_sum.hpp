#pragma once

#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace kiln::volume {

/// A weight, and how many floats lie between an output sample's place in the input and the sample that it weighs.
struct Term {
  std::ptrdiff_t offset;
  float weight;
};
using Terms = std::vector<Term>;

/// Sets each sample of `out` to the total of the `sums`. The corner of `out` has its place at the corner of `in`.
void weighted_sum(Simd simd, std::span<const Terms> sums, const ConstFloats& in, const Floats& out);

}  // namespace kiln::volume
