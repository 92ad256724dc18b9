#include "formats/texture/dds_legacy.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <bit>

namespace kiln::io::dds {
namespace {

struct Compression {
  std::string_view code;
  BlockFormat format;
  Coding coding = Coding::unorm;
  std::string_view swizzle{};
};

/// The usual code of a format comes first.
constexpr Compression compressions[]{
    {"DXT1", BlockFormat::bc1, Coding::srgb},
    {"DXT3", BlockFormat::bc2, Coding::srgb},
    {"DXT2", BlockFormat::bc2, Coding::srgb},
    {"DXT5", BlockFormat::bc3, Coding::srgb},
    {"DXT4", BlockFormat::bc3, Coding::srgb},
    {"ATI1", BlockFormat::bc4},
    {"BC4U", BlockFormat::bc4},
    {"BC4S", BlockFormat::bc4, Coding::snorm},
    // ATI's own ATI2 had y before x, and A2XY the order of BC5. But Direct3D and today's tools take both for BC5.
    {"ATI2", BlockFormat::bc5},
    {"A2XY", BlockFormat::bc5},
    {"BC5U", BlockFormat::bc5},
    {"BC5S", BlockFormat::bc5, Coding::snorm},
    // Doom 3's normal maps, and DXT5nm. The other names spell what the four stored channels hold, with x for nothing.
    {"RXGB", BlockFormat::bc3, Coding::unorm, "agb"},
    {"A2D5", BlockFormat::bc3, Coding::unorm, "ag"},
    {"xGBR", BlockFormat::bc3, Coding::unorm, "agb"},
    {"xGxR", BlockFormat::bc3, Coding::unorm, "ag"},
    {"RxBG", BlockFormat::bc3, Coding::unorm, "rab"},
    {"RBxG", BlockFormat::bc3, Coding::unorm, "rag"},
    {"xRBG", BlockFormat::bc3, Coding::unorm, "gab"},
    {"RGxB", BlockFormat::bc3, Coding::unorm, "rga"},
};

std::string_view code_text(const FourCc& code) { return {code.data(), code.size()}; }

std::optional<Compression> compression_named(const FourCc& code) {
  const auto* found = std::ranges::find(compressions, code_text(code), &Compression::code);
  return found == std::end(compressions) ? std::nullopt : std::optional{*found};
}

/// DXT1 and DXT5 may be normal maps by a flag, and DXT5 also by a second code in place of the bits of a pixel.
std::optional<Compression> compression_in(const PixelFormat& pixel) {
  if (!pixel.has(PixelFormat::by_four_cc)) return std::nullopt;
  const std::string_view code = code_text(pixel.four_cc);
  const auto second = compression_named(std::bit_cast<FourCc>(pixel.bits));
  if (code == "DXT5" && second && !second->swizzle.empty()) return second;
  if (pixel.has(PixelFormat::normal_map)) {
    if (code == "DXT1") return Compression{code, BlockFormat::bc1, Coding::unorm, "rgb"};
    if (code == "DXT5") return Compression{code, BlockFormat::bc3, Coding::unorm, "ag"};
  }
  return compression_named(pixel.four_cc);
}

/// A code that names no compression is the number of a Direct3D 9 format.
Texel four_cc_texel(FourCc code) {
  struct Numbered {
    std::uint32_t number;
    std::string_view layout;
    Coding coding = Coding::sfloat;
  };
  constexpr Numbered formats[]{{36, "R16 G16 B16 A16", Coding::unorm},
                               {110, "R16 G16 B16 A16", Coding::snorm},
                               {111, "R16"},
                               {112, "R16 G16"},
                               {113, "R16 G16 B16 A16"},
                               {114, "R32"},
                               {115, "R32 G32"},
                               {116, "R32 G32 B32 A32"},
                               {117, "R8 G8", Coding::snorm}};
  const auto number = std::bit_cast<std::uint32_t>(code);
  const std::string_view name = code_text(code);
  for (const Numbered& format : formats) {
    if (format.number == number) return Texel::of(format.layout, format.coding);
  }
  const bool readable = std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
  throw Error(
      fmt::format("the pixel format {} is not supported", readable ? std::string{name} : std::to_string(number)));
}

/// A channel for each mask that is not 0. Throws Error unless they are runs of bits inside a word of up to 32.
Texel masked_texel(std::uint32_t bits, std::initializer_list<std::uint32_t> masks, Coding coding) {
  Texel texel{.bits = static_cast<int>(bits)};
  bool valid = bits % 8 == 0 && bits <= 32;
  for (const std::uint64_t mask : masks) {
    if (!valid || mask == 0) continue;
    const TexelField field{std::countr_zero(mask), std::popcount(mask), coding};
    const bool has_room_for_sign = field.bits > 1 || coding != Coding::snorm;
    valid = mask >> bits == 0 && std::has_single_bit((mask >> field.first_bit) + 1) && has_room_for_sign;
    texel.fields.push_back(field);
  }
  if (valid && !texel.fields.empty()) return texel;
  throw Error(fmt::format("the channel masks {:#x} do not describe a pixel of {} bits", fmt::join(masks, " "), bits));
}

/// The slopes of a bump map have a sign, but a luminance or an alpha after them has none.
Texel bump_texel(const PixelFormat& pixel) {
  const auto [u, v, w, q] = pixel.masks;
  if (pixel.has(PixelFormat::bump) && !pixel.has(PixelFormat::with_alpha)) {
    return masked_texel(pixel.bits, {u, v, w, q}, Coding::snorm);
  }
  Texel texel = masked_texel(pixel.bits, {u, v, w, pixel.has(PixelFormat::bump) ? q : 0}, Coding::snorm);
  texel.fields.back().coding = Coding::unorm;
  return texel;
}

Texel luminance_texel(std::uint32_t bits, std::uint32_t grey, std::uint32_t alpha) {
  // Some writers leave masks that lie outside the pixel, though it can only be laid out in one way.
  if (bits == 8 && alpha == 0) return Texel::of("R8", Coding::unorm);
  if (bits == 16 && alpha != 0) return Texel::of("R8 A8", Coding::srgb);
  return masked_texel(bits, {grey, alpha}, grey != 0 && alpha != 0 ? Coding::srgb : Coding::unorm);
}

}  // namespace

/// The header has no word for sRGB, but that is what its colours are.
Texel legacy_texel(const PixelFormat& pixel) {
  if (const auto compression = compression_in(pixel)) return Texel::of(compression->format, compression->coding);
  if (pixel.has(PixelFormat::by_four_cc)) return four_cc_texel(pixel.four_cc);
  if (pixel.has(PixelFormat::bump) || pixel.has(PixelFormat::bump_and_luminance)) return bump_texel(pixel);
  const auto [red, green, blue, alpha_mask] = pixel.masks;
  const std::uint32_t alpha = pixel.has(PixelFormat::with_alpha) ? alpha_mask : 0;
  if (pixel.has(PixelFormat::luminance)) return luminance_texel(pixel.bits, red, alpha);
  if (pixel.has(PixelFormat::rgb)) {
    // The only format of Direct3D 9 with one channel of 32 bits is a float.
    if (pixel.bits == 32 && red == UINT32_MAX) return Texel::of("R32", Coding::sfloat);
    if (green == 0 && blue == 0) return luminance_texel(pixel.bits, red, alpha);
    const bool colour = red != 0 && green != 0 && blue != 0;
    return masked_texel(pixel.bits, {red, green, blue, alpha}, colour ? Coding::srgb : Coding::unorm);
  }
  if (pixel.has(PixelFormat::only_alpha)) return masked_texel(pixel.bits, {alpha_mask}, Coding::unorm);
  throw Error(fmt::format("the pixel format with the flags {:#x} is not supported", pixel.flags));
}

bool is_premultiplied(const PixelFormat& pixel) {
  const auto compression = compression_in(pixel);
  return pixel.has(PixelFormat::premultiplied) ||
         (compression && (compression->code == "DXT2" || compression->code == "DXT4"));
}

std::string_view normal_map_swizzle(const PixelFormat& pixel) {
  const auto compression = compression_in(pixel);
  return compression ? compression->swizzle : std::string_view{};
}

std::optional<FourCc> four_cc_of(const Texel& texel) {
  for (const auto& [code, format, coding, swizzle] : compressions) {
    if (format == texel.compression && coding == texel.coding() && swizzle.empty()) {
      return FourCc{code[0], code[1], code[2], code[3]};
    }
  }
  return std::nullopt;
}

}  // namespace kiln::io::dds
