#pragma once

#include "engine/pixels/program.hpp"

#include <kiln/engine/simd.hpp>

#include <cstddef>

namespace kiln {

inline constexpr std::size_t cache_line_bytes = 64;

/// Colours are never multiplied by an alpha nearer to zero than this. As in GEGL, the colour of a transparent pixel
/// then survives being premultiplied.
inline constexpr float least_alpha_factor = 1.0f / 65536;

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
  /// Turns linear light into the nearest 8-bit codes of sRGB. It clamps, and NaN becomes 0.
  void (*encode_srgb)(const float* from, std::uint8_t* codes, std::size_t count);
  /// The same, giving each code divided by 255. It has the signature of a formula's span.
  void (*encode_srgb_plane)(const float* const* in, float* const* out, const float* constants, std::size_t count);
  /// These two take pixels of three colours and then alpha.
  void (*premultiply)(const float* from, float* to, std::size_t pixels);
  void (*unpremultiply)(const float* from, float* to, std::size_t pixels);
  /// Copies into whole cache lines, with stores that bypass the caches.
  void (*stream_lines)(const std::byte* from, std::byte* to, std::size_t lines);
};

SampleLoops sample_loops(Simd simd);

}  // namespace kiln
