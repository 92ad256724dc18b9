#pragma once

// The uncompressed pixel formats of Vulkan, which KTX2 uses, and of DXGI, which DDS uses.

#include <kiln/engine/image_info.hpp>

#include <array>
#include <optional>
#include <span>

namespace kiln::io {

/// What a GPU makes of a sample: a fraction of its type's range, the same under sRGB's curve, or the number itself.
enum class Coding : std::uint8_t { normalised, srgb, number };

/// The bits of each channel in a little-endian word. Unused channels come last, and are 0.
using ChannelMasks = std::array<std::uint32_t, 4>;

/// One pixel of a texture file.
struct Texel {
  SampleType type = SampleType::u8;
  int channels = 0;
  Coding coding = Coding::normalised;
  /// For a texel that is a word with bit fields, which unpack to `type`.
  int word_bytes = 0;
  ChannelMasks masks{};

  /// Throws Error unless the masks are runs of up to 16 bits inside a word of up to 32.
  static Texel packed(std::uint32_t bits, const ChannelMasks& masks, Coding coding = Coding::normalised);

  std::size_t bytes() const { return word_bytes > 0 ? word_bytes : size_of(type) * channels; }
  bool is_plain_integer() const { return coding == Coding::number && is_integer(type); }
};

enum class Api : std::uint8_t { vulkan, dxgi };

/// Nothing for a format that is compressed or unknown.
std::optional<Texel> texel_of(Api api, std::uint32_t code);
/// The texel must be one that `texel_for` gave, and not have three channels for DXGI.
std::uint32_t code_of(Api api, const Texel& texel);

/// The nearest that texture files have: sRGB's primaries, and no curve except on 8 bits, where GPUs decode it.
Format texture_format(const Format& wanted);

/// The texel for an image that has such a format.
Texel texel_for(const ImageInfo& image);
/// Notes how a file that was read codes its integers, for `texel_for` to keep.
void remember_coding(const Texel& texel, Metadata& metadata);

/// From texels to their first `channels` samples.
void unpack_texels(const Texel& texel, std::span<const std::byte> stored, int channels, std::byte* pixels);
/// From pixels with three channels to texels whose fourth is 1.
void pad_texels(const Texel& texel, const std::byte* pixels, std::span<std::byte> stored);

/// The bits of the sample that a GPU reads as 1.
std::uint32_t unit_sample(const Texel& texel);

constexpr bool is_signed(SampleType type) {
  return type != SampleType::u8 && type != SampleType::u16 && type != SampleType::u32;
}

}  // namespace kiln::io
