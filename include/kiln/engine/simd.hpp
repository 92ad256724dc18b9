#pragma once

#include <kiln/engine/export.hpp>

#include <cstddef>
#include <cstdint>

namespace kiln {

/// A family of vector instructions. `baseline` is what the compiler assumes anyway: SSE2, or NEON.
enum class Simd : std::uint8_t { baseline, avx2, avx512 };

/// How many there are.
inline constexpr std::size_t simd_levels = 3;

/// The widest level that this processor runs. It also runs all those before it.
KILN_API Simd best_simd();

}  // namespace kiln
