#pragma once

// The unit that a texture file is made of, and how it becomes samples. Khronos calls it a texel block: it is one pixel,
// or 4 by 4 of them if it is compressed.

#include "formats/texture/blocks/block_format.hpp"

#include <kiln/engine/format.hpp>

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace kiln::io {

/// What a GPU makes of a channel's bits, by Vulkan's names: a fraction of their range, the same under sRGB's curve, the
/// integer itself, or a float. The scaled codings hold the same integers as `uint` and `sint`.
enum class Coding : std::uint8_t { unorm, snorm, srgb, uint, sint, uscaled, sscaled, ufloat, sfloat };

/// The bits of one channel in a little-endian texel.
struct TexelField {
  int first_bit = 0, bits = 0;
  Coding coding = Coding::unorm;

  friend bool operator==(const TexelField&, const TexelField&) = default;
};

struct Texel {
  /// As it is stored, so of the whole block if it is compressed.
  int bits = 0;
  /// In the order red, green, blue and alpha, without those that it lacks. Those of a compressed block describe each
  /// pixel that it is decoded to.
  std::vector<TexelField> fields;
  /// Whether the five highest bits are an exponent for all the fields.
  bool shared_exponent = false;
  std::optional<BlockFormat> compression{};

  /// From a layout that starts at the lowest bit, such as "B5 G6 R5". Besides R, G, B and A, it may have X for unused
  /// bits, E for the shared exponent, and S for a stencil, which is an integer after the depth in R.
  static Texel of(std::string_view layout, Coding coding);
  /// Whole samples of a type, one after another.
  static Texel of(SampleType type, int channels, Coding coding);
  /// A compressed block. BC6H is `ufloat` or `sfloat`, BC4 and BC5 `unorm` or `snorm`, and the rest `unorm` or `srgb`.
  static Texel of(BlockFormat format, Coding coding);
  /// BC1 without its alpha. What would be transparent is black.
  static Texel opaque_bc1(Coding coding);

  std::size_t bytes() const { return bits / 8; }
  /// How many pixels wide and high it is.
  int side() const { return compression ? 4 : 1; }
  /// How many it takes to cover so many pixels of a row or a column.
  std::int64_t blocks_along(std::int64_t pixels) const { return (pixels + side() - 1) / side(); }
  /// One pixel of a compressed block, once that is decoded. Any other texel is returned as it is.
  Texel decoded() const;

  int channels() const { return static_cast<int>(fields.size()); }
  Coding coding() const { return fields.front().coding; }
  /// The type that holds every channel. Fractions are stretched to its range, and unlike codings become floats.
  SampleType type() const;

  bool is_plain_integer() const { return coding() == Coding::uint || coding() == Coding::sint; }
  /// Whether it is a signed fraction or a float with a sign.
  bool has_negative_values() const { return coding() == Coding::snorm || coding() == Coding::sfloat; }
  /// Whether its bytes are its samples, with nothing to unpack.
  bool is_samples() const;
  /// The bits of the sample that a GPU reads as 1.
  std::uint64_t unit_sample() const;

  friend bool operator==(const Texel&, const Texel&) = default;
};

/// From texels that are not compressed to samples of their type.
void unpack_texels(const Texel& texel, std::span<const std::byte> stored, std::byte* samples);

/// Gives each pixel a channel for each letter of `swizzle`: r, g, b and a pick the first to the fourth of the
/// `channels` that it has, and 0 and 1 are constants. The samples have the texel's type.
void swizzle_pixels(const Texel& texel, std::string_view swizzle, int channels, std::span<const std::byte> from,
                    std::byte* to);

/// The swizzle that leaves so many channels as they are.
constexpr std::string_view plain_swizzle(int channels) { return std::string_view{"rgba"}.substr(0, channels); }

constexpr bool is_signed(SampleType type) {
  return type != SampleType::u8 && type != SampleType::u16 && type != SampleType::u32;
}

}  // namespace kiln::io
