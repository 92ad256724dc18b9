#pragma once

// The CPU's loops for resizing. Each makes all of `to`, and gets the taps of each of its rows or columns. Those
// count the pixels of `from` from the coordinate `corner`.

#include "ops/resample/axis_weights.hpp"

#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>

namespace kiln::resample {

using AxisOutputs = std::span<const AxisWeights::Output>;

/// The filters are fastest on bands of this many rows, and take no more.
inline constexpr int band_rows = 4;

/// Along a row the loops read this many floats at each pixel, however many channels it has.
inline constexpr int floats_read_at_pixel = 4;

void resize_band_down(const ConstFloats& from, const Floats& to, AxisOutputs rows, std::int64_t corner, Simd simd);
void resize_band_across(const ConstFloats& from, const Floats& to, AxisOutputs columns, std::int64_t corner, Simd simd);

/// Copies the pixel under the first tap of each output, bit for bit. The taps count from the corner of `bounds`.
void copy_nearest(const ConstFloats& from, const Floats& to, AxisOutputs columns, AxisOutputs rows,
                  const Region& bounds);

}  // namespace kiln::resample
