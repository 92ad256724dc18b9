#pragma once

#include <kiln/engine/format.hpp>

#include <cstddef>
#include <optional>

// Ops compute in floats, which cannot hold every 32-bit integer or double. These functions copy and convert such
// samples without rounding them to a float.

namespace kiln {

constexpr bool is_exact_in_float(SampleType type) { return size_of(type) <= 2 || type == SampleType::f32; }

/// A float format with pixels of the same size, so that code which only copies floats can move the bits unchanged. None
/// if the samples are exact in a float anyway, or if a pixel would need more than four floats.
std::optional<Format> bits_as_floats(const Format& format);

/// Whether a conversion is between two kinds of data that both hold more than a float does.
bool needs_doubles(const Format& from, const Format& to);

/// Does such a conversion. Integers are rounded to nearest and clamped, and NaN becomes 0.
void convert_through_doubles(const Format& from, const std::byte* in, const Format& to, std::byte* out,
                             std::size_t pixels);

}  // namespace kiln
