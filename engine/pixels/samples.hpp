#pragma once

#include "engine/pixels/program.hpp"

#include <kiln/engine/simd.hpp>

#include <cstddef>

namespace kiln {

/// The loops, for one SIMD level, that move samples between their stored form and floats. None touches memory past
/// `count`.
struct SampleLoops {
  void (*to_floats)(SampleType type, SampleScale scale, const std::byte* from, float* to, std::size_t count);
  /// Integers are rounded to nearest, ties to even, and clamped; NaN becomes 0.
  void (*from_floats)(SampleType type, SampleScale scale, const float* from, std::byte* to, std::size_t count);
  /// Looks each code up in a table of 256.
  void (*decode)(const float* table, const std::uint8_t* codes, float* to, std::size_t count);
  /// The same into planes, for 2 to 4 channels. The last of 2 or 4 is alpha, which is only scaled.
  void (*decode_planes)(const float* table, const std::uint8_t* codes, float* const* planes, int channels,
                        std::size_t pixels);
  void (*deinterleave)(const float* from, float* const* planes, int channels, std::size_t pixels);
  void (*interleave)(const float* const* planes, float* to, int channels, std::size_t pixels);
};

SampleLoops sample_loops(Simd simd);

}  // namespace kiln
