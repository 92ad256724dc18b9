// DirectDraw Surface files. An array holds each layer's whole chain in turn, and a volume each level's slices.

#include "ops/io/formats.hpp"
#include "ops/io/texture/texture.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::io::dds {
namespace {

using FourCc = std::array<char, 4>;
constexpr FourCc magic{'D', 'D', 'S', ' '}, extended{'D', 'X', '1', '0'};

struct PixelFormat {
  enum Flag : std::uint32_t { with_alpha = 0x1, only_alpha = 0x2, by_four_cc = 0x4, rgb = 0x40, luminance = 0x20000 };

  std::uint32_t size = 32, flags = 0;
  FourCc four_cc{};
  std::uint32_t bits = 0;
  ChannelMasks masks{};
};

struct Header {
  enum Flag : std::uint32_t { always = 0x1007, has_pitch = 0x8, has_levels = 0x20000, has_depth = 0x800000 };
  enum Caps : std::uint32_t { complex = 0x8, texture = 0x1000, mipmap = 0x400000 };
  enum Caps2 : std::uint32_t { cube = 0x200, cube_faces = 0xfc00, volume = 0x200000 };

  FourCc signature = magic;
  std::uint32_t size = 124, flags = always, height = 0, width = 0, pitch = 0, depth = 0, levels = 0;
  std::array<std::uint32_t, 11> reserved{};
  PixelFormat pixel;
  std::uint32_t caps = texture, caps2 = 0;
  std::array<std::uint32_t, 3> unused{};
};
static_assert(sizeof(Header) == 128);

/// Follows the header when its four-character code is "DX10".
struct Extension {
  enum Dimension : std::uint32_t { line = 2, picture = 3, volume = 4 };
  enum Flag : std::uint32_t { cube = 0x4 };
  enum AlphaMode : std::uint32_t { unknown, straight, premultiplied, opaque, not_alpha, mode_bits = 0x7 };

  std::uint32_t format = 0, dimension = picture, flags = 0, layers = 1, alpha_mode = unknown;
};

/// Where the levels lie when the pixels start at `offset`, which is moved to their end.
std::vector<LevelPlace> place_levels(const TextureShape& shape, std::uint64_t& offset) {
  std::uint64_t chain_bytes = 0;
  for (std::size_t level = 0; level < shape.levels; ++level) chain_bytes += shape.slice_bytes(level);

  std::vector<LevelPlace> places;
  for (std::size_t level = 0; level < shape.levels; ++level) {
    places.push_back({offset, shape.volume ? shape.slice_bytes(level) : chain_bytes});
    offset += shape.volume ? shape.level_bytes(level) : shape.slice_bytes(level);
  }
  if (!shape.volume) offset += (shape.bounds.depth - 1) * chain_bytes;
  return places;
}

Texel dxgi_texel(std::uint32_t code) {
  if (const auto texel = texel_of(Api::dxgi, code)) return *texel;
  if (code >= 70 && code <= 84) refuse_compressed(fmt::format("BC{}", 1 + (code - 70) / 3));
  if (code >= 94 && code <= 99) refuse_compressed(code <= 96 ? "BC6H" : "BC7");
  throw Error(fmt::format("DXGI format {} is not supported", code));
}

/// A code in the old header is either the name of a compression or the number of a Direct3D 9 format.
Texel four_cc_texel(FourCc code) {
  constexpr std::pair<std::uint32_t, std::uint32_t> dxgi_of_d3d9[]{{36, 11},  {110, 13}, {111, 54}, {112, 34},
                                                                   {113, 10}, {114, 41}, {115, 16}, {116, 2}};
  constexpr std::pair<std::string_view, int> block_compressions[]{{"DXT1", 1}, {"DXT2", 2}, {"DXT3", 2}, {"DXT4", 3},
                                                                  {"DXT5", 3}, {"ATI1", 4}, {"BC4U", 4}, {"BC4S", 4},
                                                                  {"ATI2", 5}, {"BC5U", 5}, {"BC5S", 5}};
  const auto number = std::bit_cast<std::uint32_t>(code);
  const std::string_view name{code.data(), code.size()};
  for (const auto& [d3d9, dxgi] : dxgi_of_d3d9) {
    if (d3d9 == number) return dxgi_texel(dxgi);
  }
  for (const auto& [known, bc] : block_compressions) {
    if (known == name) refuse_compressed(fmt::format("BC{} ({})", bc, name));
  }
  const bool readable = std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
  throw Error(
      fmt::format("the pixel format {} is not supported", readable ? std::string{name} : std::to_string(number)));
}

/// The old header has no word for sRGB, but that is what its colours are.
Texel legacy_texel(const PixelFormat& pixel) {
  if ((pixel.flags & PixelFormat::by_four_cc) != 0) return four_cc_texel(pixel.four_cc);
  const auto [red, green, blue, alpha_mask] = pixel.masks;
  const std::uint32_t alpha = (pixel.flags & PixelFormat::with_alpha) != 0 ? alpha_mask : 0;
  if ((pixel.flags & PixelFormat::rgb) != 0) {
    return Texel::packed(pixel.bits, {red, green, blue, alpha}, blue != 0 ? Coding::srgb : Coding::normalised);
  }
  if ((pixel.flags & PixelFormat::luminance) != 0) {
    // Some writers leave masks that lie outside the pixel, though it can only be laid out in one way.
    if (pixel.bits == 8 && alpha == 0) return {.channels = 1};
    if (pixel.bits == 16 && alpha != 0) return {.channels = 2, .coding = Coding::srgb};
    return Texel::packed(pixel.bits, {red, alpha}, alpha != 0 ? Coding::srgb : Coding::normalised);
  }
  if ((pixel.flags & PixelFormat::only_alpha) != 0) return Texel::packed(pixel.bits, {alpha_mask});
  throw Error(fmt::format("the pixel format with the flags {:#x} is not supported", pixel.flags));
}

Format format_of(const Texel& texel, std::uint32_t alpha_mode) {
  const int channels = texel.channels == 4 && alpha_mode == Extension::opaque ? 3 : texel.channels;
  const bool transparent = alpha_mode == Extension::straight || alpha_mode == Extension::premultiplied;
  const bool may_be_colour = channels >= 3 && alpha_mode != Extension::not_alpha && !texel.is_plain_integer();
  const bool suits_linear_light = texel.type == SampleType::u16 || !is_integer(texel.type);
  const bool linear = may_be_colour && (suits_linear_light || (transparent && texel.type == SampleType::u8));
  if (texel.coding != Coding::srgb && !linear) return {.colours = channels, .light = Light::data, .type = texel.type};

  Format format{.colours = channels < 3 ? 1 : 3, .type = texel.type};
  if (texel.coding == Coding::srgb) format.light = Light::encoded;
  if (channels % 2 == 0) format.alpha = alpha_mode == Extension::premultiplied ? Alpha::premultiplied : Alpha::straight;
  return format;
}

/// The faces of a cube map count as layers.
TextureShape shape_of(const Header& header, const std::optional<Extension>& extension) {
  TextureShape shape{.texel = extension ? dxgi_texel(extension->format) : legacy_texel(header.pixel),
                     .volume = (header.caps2 & Header::volume) != 0,
                     .levels = std::max(header.levels, 1U)};
  std::uint64_t layers = (header.caps2 & Header::cube) != 0 ? std::popcount(header.caps2 & Header::cube_faces) : 1;
  if (extension) {
    if (extension->dimension < Extension::line || extension->dimension > Extension::volume) {
      throw Error(fmt::format("resource dimension {} is not that of a texture", extension->dimension));
    }
    shape.volume = extension->dimension == Extension::volume;
    layers = std::uint64_t{std::max(extension->layers, 1U)} * ((extension->flags & Extension::cube) != 0 ? 6 : 1);
  }
  shape.layered = layers > 1;
  if (shape.volume && shape.layered) throw Error("the header claims an array of volumes, which DDS does not have");
  shape.bounds = checked_bounds(header.width, header.height, shape.volume ? header.depth : layers);
  return shape;
}

Texture read_header(const File& file, const Warn& warn) {
  const auto header = read_struct<Header>(file, 0);
  if (header.signature != magic || header.size != Header{}.size) throw Error("this is not a DDS file");
  std::optional<Extension> extension;
  if ((header.pixel.flags & PixelFormat::by_four_cc) != 0 && header.pixel.four_cc == extended) {
    extension = read_struct<Extension>(file, sizeof header);
  }
  const TextureShape shape = shape_of(header, extension);
  const std::uint64_t size = file.size();
  shape.check(size);

  std::uint64_t end = sizeof header + (extension ? sizeof(Extension) : 0);
  Texture texture{shape, format_of(shape.texel, extension.value_or(Extension{}).alpha_mode & Extension::mode_bits),
                  place_levels(shape, end)};
  if (end > size)
    throw Error(fmt::format("the file is truncated: it has {} of the {} bytes of its texture", size, end));
  if (end == size) return texture;
  // The pitch is often wrong in sound files, so it counts only when the size is wrong too.
  if ((header.flags & Header::has_pitch) != 0 && header.pitch != shape.row_bytes(0)) {
    throw Error(fmt::format("the header disagrees with the data: rows of {} pixels take {} bytes, not {}", header.width,
                            shape.row_bytes(0), header.pitch));
  }
  warn(fmt::format("{} bytes follow the texture that the header describes", size - end));
  return texture;
}

Header header_for(const TextureShape& shape) {
  Header header{.flags = Header::always | Header::has_pitch | Header::has_levels,
                .height = static_cast<std::uint32_t>(shape.bounds.height),
                .width = static_cast<std::uint32_t>(shape.bounds.width),
                .pitch = static_cast<std::uint32_t>(shape.row_bytes(0)),
                .levels = shape.levels,
                .pixel = {.flags = PixelFormat::by_four_cc, .four_cc = extended}};
  if (shape.levels > 1) header.caps |= Header::complex | Header::mipmap;
  if (shape.volume) {
    header.flags |= Header::has_depth;
    header.depth = static_cast<std::uint32_t>(shape.bounds.depth);
    header.caps |= Header::complex;
    header.caps2 = Header::volume;
  }
  return header;
}

Extension extension_for(const TextureShape& shape, const Format& format) {
  Extension extension{.format = code_of(Api::dxgi, shape.texel),
                      .dimension = shape.volume ? Extension::volume : Extension::picture,
                      .layers = shape.volume ? 1 : static_cast<std::uint32_t>(shape.bounds.depth)};
  if (format.colours == 3) extension.alpha_mode = Extension::opaque;
  if (format.colours == 4) extension.alpha_mode = Extension::not_alpha;
  if (format.alpha == Alpha::straight) extension.alpha_mode = Extension::straight;
  if (format.alpha == Alpha::premultiplied) extension.alpha_mode = Extension::premultiplied;
  return extension;
}

std::unique_ptr<Writer> create(const SaveRequest& request) {
  TextureShape shape = TextureShape::of(request.levels);
  if (shape.texel.channels == 3) shape.texel.channels = 4;  // Direct3D filters no format with three channels.
  const Extension extension = extension_for(shape, request.levels.front().format);

  // Direct3D takes the old header's 8-bit luminance for R8_UNORM, and many more programs read it.
  constexpr std::uint32_t r8_unorm = 61;
  const bool legacy = extension.format == r8_unorm && extension.layers == 1;
  Header header = header_for(shape);
  if (legacy) header.pixel = {.flags = PixelFormat::luminance, .bits = 8, .masks = {0xff}};

  std::string bytes;
  append_struct(bytes, header);
  if (!legacy) append_struct(bytes, extension);
  std::uint64_t offset = bytes.size();
  return create_texture(request, bytes, shape.texel, place_levels(shape, offset));
}

/// DXGI has no grey in sRGB, and no way to show one channel as grey.
Format stored_format(const Format& wanted, const Params& /*save*/) {
  Format stored = texture_format(wanted);
  if (!stored.is_data()) stored.colours = 3;
  return stored;
}

const RegisterFileFormat registered{{
    .name = "DDS",
    .extensions = ".dds",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("DDS |"); },
    .open = [](const LoadRequest& request) { return open_texture(request, read_header); },
    .stored_format = stored_format,
    .create = create,
    .holds_volumes = true,
    .holds_levels = true,
}};

}  // namespace
}  // namespace kiln::io::dds
