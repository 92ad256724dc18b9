#pragma once

// The pixel formats of the DDS header that Direct3D 9 used.

#include "formats/texture/texel.hpp"

namespace kiln::io::dds {

using FourCc = std::array<char, 4>;

struct PixelFormat {
  enum Flag : std::uint32_t {
    with_alpha = 0x1,
    only_alpha = 0x2,
    by_four_cc = 0x4,
    rgb = 0x40,
    premultiplied = 0x8000,
    luminance = 0x20000,
    bump_and_luminance = 0x40000,
    bump = 0x80000,
    /// Added by NVIDIA's tools.
    normal_map = 0x80000000
  };

  std::uint32_t size = 32, flags = 0;
  FourCc four_cc{};
  std::uint32_t bits = 0;
  /// The bits of red, green, blue and alpha in a little-endian word.
  std::array<std::uint32_t, 4> masks{};

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

/// Throws Error for a format that is unknown.
Texel legacy_texel(const PixelFormat& pixel);

bool is_premultiplied(const PixelFormat& pixel);

/// Normal maps were compressed as if they were colour, often with a channel moved into alpha, which is more precise.
/// If the header says so, this is the swizzle that finds their channels. Otherwise it is empty.
std::string_view normal_map_swizzle(const PixelFormat& pixel);

/// The usual code for a compressed texel. Nothing if only the DX10 header has one.
std::optional<FourCc> four_cc_of(const Texel& texel);

}  // namespace kiln::io::dds
