#pragma once

#include <kiln/engine/simd.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace kiln {

/// Random numbers for a run of pixels.
struct HurlRun {
  /// A pixel is hurled where its pick is at most `last_picked`.
  const std::uint16_t* picks = nullptr;
  std::int32_t last_picked = 0;
  /// For each channel its new values, out of 65535, or null to keep it.
  std::array<const std::uint16_t*, 4> values{};
};

/// `in` may be `out`.
using HurlLoop = void (*)(const HurlRun& run, const float* in, float* out, std::size_t pixels);

HurlLoop hurl_loop(Simd simd, int channels);

}  // namespace kiln
