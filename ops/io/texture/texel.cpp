#include "ops/io/texture/texel.hpp"

#include <kiln/engine/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

using enum SampleType;

/// The values of VkFormat and DXGI_FORMAT for one to four channels in the order RGBA; 0 where there is none.
struct PlainCodes {
  SampleType type;
  Coding coding;
  std::array<std::uint32_t, 4> vulkan, dxgi;

  const auto& of(Api api) const { return api == Api::vulkan ? vulkan : dxgi; }
};

constexpr PlainCodes plain_codes[]{
    {u8, Coding::srgb, {15, 22, 29, 43}, {0, 0, 0, 29}},
    {u8, Coding::normalised, {9, 16, 23, 37}, {61, 49, 0, 28}},
    {u8, Coding::number, {13, 20, 27, 41}, {62, 50, 0, 30}},
    {i8, Coding::normalised, {10, 17, 24, 38}, {63, 51, 0, 31}},
    {i8, Coding::number, {14, 21, 28, 42}, {64, 52, 0, 32}},
    {u16, Coding::normalised, {70, 77, 84, 91}, {56, 35, 0, 11}},
    {u16, Coding::number, {74, 81, 88, 95}, {57, 36, 0, 12}},
    {i16, Coding::normalised, {71, 78, 85, 92}, {58, 37, 0, 13}},
    {i16, Coding::number, {75, 82, 89, 96}, {59, 38, 0, 14}},
    {u32, Coding::number, {98, 101, 104, 107}, {42, 17, 7, 3}},
    {i32, Coding::number, {99, 102, 105, 108}, {43, 18, 8, 4}},
    {f16, Coding::number, {76, 83, 90, 97}, {54, 34, 0, 10}},
    {f32, Coding::number, {100, 103, 106, 109}, {41, 16, 6, 2}},
};

struct PackedCodes {
  std::uint32_t vulkan, dxgi, bits;
  ChannelMasks masks;
  Coding coding = Coding::normalised;
};

constexpr PackedCodes packed_codes[]{
    {0, 65, 8, {0xff}},
    {2, 0, 16, {0xf000, 0xf00, 0xf0, 0xf}},
    {3, 0, 16, {0xf0, 0xf00, 0xf000, 0xf}},
    {0, 115, 16, {0xf00, 0xf0, 0xf, 0xf000}},
    {4, 85, 16, {0xf800, 0x7e0, 0x1f}},
    {5, 0, 16, {0x1f, 0x7e0, 0xf800}},
    {6, 0, 16, {0xf800, 0x7c0, 0x3e, 0x1}},
    {7, 0, 16, {0x3e, 0x7c0, 0xf800, 0x1}},
    {8, 86, 16, {0x7c00, 0x3e0, 0x1f, 0x8000}},
    {30, 0, 24, {0xff0000, 0xff00, 0xff}},
    {36, 0, 24, {0xff0000, 0xff00, 0xff}, Coding::srgb},
    {0, 88, 32, {0xff0000, 0xff00, 0xff}},
    {0, 93, 32, {0xff0000, 0xff00, 0xff}, Coding::srgb},
    {44, 87, 32, {0xff0000, 0xff00, 0xff, 0xff000000}},
    {50, 91, 32, {0xff0000, 0xff00, 0xff, 0xff000000}, Coding::srgb},
    {51, 27, 32, {0xff, 0xff00, 0xff0000, 0xff000000}},
    {57, 0, 32, {0xff, 0xff00, 0xff0000, 0xff000000}, Coding::srgb},
    {58, 0, 32, {0x3ff00000, 0xffc00, 0x3ff, 0xc0000000}},
    {64, 24, 32, {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}},
};

constexpr const char* coding_key = "texture:integers";

template <class Sample>
void unpack_fields(const Texel& texel, std::span<const std::byte> stored, int channels, Sample* samples) {
  constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
  for (std::size_t at = 0; at < stored.size(); at += texel.word_bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, &stored[at], texel.word_bytes);
    for (const std::uint32_t mask : std::span{texel.masks}.first(channels)) {
      const int shift = std::countr_zero(mask);
      const std::uint32_t field = (word & mask) >> shift, most = mask >> shift;
      *samples++ = static_cast<Sample>(most == full ? field : (field * full + most / 2) / most);
    }
  }
}

template <std::size_t SampleBytes>
void append_fourth(const std::byte* pixels, std::uint32_t fourth, std::span<std::byte> stored) {
  for (std::size_t at = 0; at < stored.size(); at += 4 * SampleBytes, pixels += 3 * SampleBytes) {
    std::memcpy(&stored[at], pixels, 3 * SampleBytes);
    std::memcpy(&stored[at + 3 * SampleBytes], &fourth, SampleBytes);
  }
}

}  // namespace

Texel Texel::packed(std::uint32_t bits, const ChannelMasks& masks, Coding coding) {
  Texel texel{.coding = coding, .word_bytes = static_cast<int>(bits / 8), .masks = masks};
  bool valid = bits % 8 == 0 && bits <= 32 && masks[0] != 0;
  for (const std::uint64_t mask : masks) {
    if (!valid || mask == 0) break;
    const std::uint64_t most = mask >> std::countr_zero(mask);
    valid = mask >> bits == 0 && most <= 0xffff && std::has_single_bit(most + 1);
    if (most > 0xff) texel.type = u16;
    ++texel.channels;
  }
  if (!valid) {
    throw Error(fmt::format("the channel masks {:#x} do not describe a pixel of {} bits", fmt::join(masks, " "), bits));
  }
  return texel;
}

std::optional<Texel> texel_of(Api api, std::uint32_t code) {
  if (code == 0) return std::nullopt;
  for (const auto& row : plain_codes) {
    for (int channels = 1; channels <= 4; ++channels) {
      if (row.of(api)[channels - 1] == code) return Texel{row.type, channels, row.coding};
    }
  }
  for (const auto& row : packed_codes) {
    if ((api == Api::vulkan ? row.vulkan : row.dxgi) == code) return Texel::packed(row.bits, row.masks, row.coding);
  }
  return std::nullopt;
}

std::uint32_t code_of(Api api, const Texel& texel) {
  const auto matches = [&](const PlainCodes& row) { return row.type == texel.type && row.coding == texel.coding; };
  return std::ranges::find_if(plain_codes, matches)->of(api).at(texel.channels - 1);
}

Format texture_format(const Format& wanted) {
  Format stored{.colours = wanted.colours, .alpha = wanted.alpha, .light = wanted.light, .type = wanted.type};
  if (stored.type == f64) stored.type = f32;
  if (stored.is_data()) return stored;

  if (is_integer(stored.type) && stored.type != u8) stored.type = size_of(stored.type) <= 2 ? u16 : f32;
  if (stored.type != u8) stored.light = Light::linear;
  if (stored.has_alpha()) {
    stored.colours = 3;  // A GPU would apply the curve to a second channel.
    if (stored.type != wanted.type || !is_integer(stored.type)) stored.alpha = Alpha::straight;
  }
  return stored;
}

Texel texel_for(const ImageInfo& image) {
  const Format& format = image.format;
  Texel texel{format.type, format.channels(), Coding::number};
  if (!is_integer(format.type) || size_of(format.type) > 2) return texel;

  // GPUs filter only normalised integers. Signed ones are usually measurements, which should keep their units.
  bool normalised = !is_signed(format.type);
  const auto noted = image.metadata.extra.find(coding_key);
  if (format.is_data() && noted != image.metadata.extra.end()) normalised = noted->second == "normalised";
  if (normalised) texel.coding = format.light == Light::encoded ? Coding::srgb : Coding::normalised;
  return texel;
}

void remember_coding(const Texel& texel, Metadata& metadata) {
  if (is_integer(texel.type)) metadata.extra[coding_key] = texel.is_plain_integer() ? "numbers" : "normalised";
}

void unpack_texels(const Texel& texel, std::span<const std::byte> stored, int channels, std::byte* pixels) {
  if (texel.word_bytes == 0) {
    const std::size_t kept = size_of(texel.type) * channels, step = texel.bytes();
    for (std::size_t at = 0; at < stored.size(); at += step, pixels += kept) std::memcpy(pixels, &stored[at], kept);
  } else if (texel.type == u8) {
    unpack_fields(texel, stored, channels, reinterpret_cast<std::uint8_t*>(pixels));
  } else {
    unpack_fields(texel, stored, channels, reinterpret_cast<std::uint16_t*>(pixels));
  }
}

void pad_texels(const Texel& texel, const std::byte* pixels, std::span<std::byte> stored) {
  const std::size_t size = size_of(texel.type);
  const auto append = size == 1 ? append_fourth<1> : (size == 2 ? append_fourth<2> : append_fourth<4>);
  append(pixels, unit_sample(texel), stored);
}

std::uint32_t unit_sample(const Texel& texel) {
  if (texel.type == f16) return 0x3c00;
  if (texel.type == f32) return std::bit_cast<std::uint32_t>(1.0f);
  if (texel.is_plain_integer()) return 1;
  return (1U << (8 * size_of(texel.type) - (is_signed(texel.type) ? 1 : 0))) - 1;
}

}  // namespace kiln::io
