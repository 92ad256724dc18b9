// DirectDraw Surface files. An array holds each layer's whole chain in turn, and a volume each level's slices.

#include "formats/texture/block_encoding.hpp"
#include "formats/texture/dds_legacy.hpp"
#include "formats/texture/params.hpp"
#include "formats/texture/texture_reader.hpp"
#include "formats/texture/texture_writer.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/params.hpp>

#include <algorithm>

namespace kiln::io::dds {
namespace {

constexpr FourCc magic{'D', 'D', 'S', ' '}, extended{'D', 'X', '1', '0'};

/// A key of `Metadata::extra`: the file's blocks came with the DX10 header.
constexpr const char* extended_key = "dds:dx10";

struct Header {
  enum Flag : std::uint32_t {
    always = 0x1007,
    has_pitch = 0x8,
    has_levels = 0x20000,
    has_size = 0x80000,
    has_depth = 0x800000
  };
  enum Caps : std::uint32_t { complex = 0x8, texture = 0x1000, mipmap = 0x400000 };
  enum Caps2 : std::uint32_t { cube = 0x200, faces = 0xfc00, volume = 0x200000 };

  FourCc signature = magic;
  std::uint32_t size = 124, flags = always, height = 0, width = 0, pitch = 0, depth = 0, levels = 0;
  /// Programs keep their own notes here, and kiln its mark.
  std::array<char, 44> reserved{};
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
  if (code >= 133 && code <= 187) refuse_compressed("ASTC");
  if (std::ranges::count(std::array<std::uint32_t, 8>{1, 5, 9, 15, 19, 33, 39, 53}, code) > 0) {
    throw Error(
        fmt::format("DXGI format {} is typeless: it does not say whether its samples are integers or floats", code));
  }
  throw Error(fmt::format("DXGI format {} is not supported", code));
}

/// A fourth channel is left out if it is said to be opaque. `said_colour` makes colour of 8 bits without a curve.
Format format_of(const Texel& texel, std::uint32_t alpha_mode, bool said_colour = false) {
  const SampleType type = texel.type();
  const int channels = texel.channels() == 4 && alpha_mode == Extension::opaque ? 3 : texel.channels();
  const bool transparent = alpha_mode == Extension::straight || alpha_mode == Extension::premultiplied;
  const bool holds_light = !texel.is_plain_integer() && texel.coding() != Coding::snorm;
  const bool is_colour = channels >= 3 && holds_light && (type != SampleType::u8 || transparent || said_colour);
  const bool has_other_channel = channels == 4 && alpha_mode == Extension::not_alpha;
  if ((texel.coding() != Coding::srgb && !is_colour) || has_other_channel) {
    return {.colours = channels, .light = Light::data, .type = type};
  }

  Format format{.colours = channels < 3 ? 1 : 3, .type = type};
  // Most tools put a picture's encoded numbers into UNORM blocks as they are.
  if (texel.coding() == Coding::srgb || (texel.compression && type == SampleType::u8)) format.light = Light::encoded;
  if (channels % 2 == 0) format.alpha = alpha_mode == Extension::premultiplied ? Alpha::premultiplied : Alpha::straight;
  return format;
}

/// A mark cannot say that integers are linear, so one that says "colour" is heeded here, where the texel is known. It
/// also says what the old header cannot: that blocks are opaque, or have no curve.
void read_format(Texture& texture, const Header& header, const std::optional<Extension>& extension) {
  std::uint32_t alpha_mode = is_premultiplied(header.pixel) ? Extension::premultiplied : Extension::unknown;
  if (extension) alpha_mode = extension->alpha_mode & Extension::mode_bits;
  const std::string_view reserved{header.reserved.data(), header.reserved.size()};
  const std::string_view mark = reserved.substr(0, reserved.find('\0'));
  if (is_mark(mark)) texture.metadata.file.mark = mark;
  Texel& texel = texture.shape.texel;
  if (texel.compression && extension) texture.metadata.extra[extended_key] = "true";
  const bool has_old_blocks = texel.compression && !extension;
  if (has_old_blocks && is_mark(mark) && mark.find(" 3xu8") != std::string_view::npos) alpha_mode = Extension::opaque;

  ImageInfo marked{.format = format_of(texel, alpha_mode)};
  apply_mark(mark, marked);
  if (has_old_blocks && marked.format.is_data() && texel.coding() == Coding::srgb) {
    texel = Texel::of(*texel.compression, Coding::unorm);
  }
  texture.format = format_of(texel, alpha_mode, !marked.format.is_data());
  texture.swizzle = plain_swizzle(texture.format.channels());
  if (const std::string_view swizzle = normal_map_swizzle(header.pixel); !swizzle.empty()) {
    texture.swizzle = swizzle;
    texture.format = {.colours = static_cast<int>(swizzle.size()), .light = Light::data, .type = SampleType::u8};
  }
}

/// The faces of a cube map count as layers.
TextureShape shape_of(const Header& header, const std::optional<Extension>& extension) {
  TextureShape shape{.texel = extension ? dxgi_texel(extension->format) : legacy_texel(header.pixel),
                     .volume = (header.caps2 & Header::volume) != 0,
                     .levels = std::max(header.levels, 1U)};
  // The old header may have only some faces of a cube.
  std::uint64_t layers = (header.caps2 & Header::cube) != 0 ? std::popcount(header.caps2 & Header::faces) : 1;
  shape.cube = layers == cube_faces;
  if (extension) {
    if (extension->dimension < Extension::line || extension->dimension > Extension::volume) {
      throw Error(fmt::format("resource dimension {} is not that of a texture", extension->dimension));
    }
    shape.volume = extension->dimension == Extension::volume;
    shape.cube = (extension->flags & Extension::cube) != 0;
    layers = std::uint64_t{std::max(extension->layers, 1U)} * (shape.cube ? cube_faces : 1);
  }
  shape.layered = layers > 1;
  if (shape.volume && shape.layered) throw Error("the header claims an array of volumes, which DDS does not have");
  shape.bounds = checked_bounds(header.width, header.height, shape.volume ? header.depth : layers);
  return shape;
}

Texture read_header(ByteSource& file, const LoadRequest& request) {
  const auto header = read_struct<Header>(file, 0);
  if (header.signature != magic || header.size != Header{}.size) throw Error("this is not a DDS file");
  std::optional<Extension> extension;
  if (header.pixel.has(PixelFormat::by_four_cc) && header.pixel.four_cc == extended) {
    extension = read_struct<Extension>(file, sizeof header);
  }
  const TextureShape shape = shape_of(header, extension);
  const std::uint64_t size = file.size();
  shape.check(size);

  std::uint64_t end = sizeof header + (extension ? sizeof(Extension) : 0);
  Texture texture{.shape = shape, .places = place_levels(shape, end)};
  read_format(texture, header, extension);
  if (end > size)
    throw Error(fmt::format("the file is truncated: it has {} of the {} bytes of its texture", size, end));
  if (end == size) return texture;
  // The pitch is often wrong in sound files, so it counts only when the size is wrong too. For compressed blocks,
  // writers do not even agree on what it means.
  if (!shape.texel.compression && (header.flags & Header::has_pitch) != 0 && header.pitch != shape.row_bytes(0)) {
    throw Error(fmt::format("the header disagrees with the data: rows of {} pixels take {} bytes, not {}", header.width,
                            shape.row_bytes(0), header.pitch));
  }
  request.warn(fmt::format("{} bytes follow the texture that the header describes", size - end));
  texture.unread = "what follows the texture that its header describes";
  return texture;
}

Header header_for(const TextureShape& shape) {
  // For compressed blocks, the pitch is the size of one slice of the first level.
  const bool has_blocks = shape.texel.compression.has_value();
  Header header{.flags = Header::always | Header::has_levels | (has_blocks ? Header::has_size : Header::has_pitch),
                .height = static_cast<std::uint32_t>(shape.bounds.height),
                .width = static_cast<std::uint32_t>(shape.bounds.width),
                .pitch = static_cast<std::uint32_t>(has_blocks ? shape.slice_bytes(0) : shape.row_bytes(0)),
                .levels = shape.levels,
                .pixel = {.flags = PixelFormat::by_four_cc, .four_cc = extended}};
  if (shape.levels > 1) header.caps |= Header::complex | Header::mipmap;
  if (shape.volume) {
    header.flags |= Header::has_depth;
    header.depth = static_cast<std::uint32_t>(shape.bounds.depth);
    header.caps |= Header::complex;
    header.caps2 = Header::volume;
  }
  if (shape.cube) {
    header.caps |= Header::complex;
    header.caps2 = Header::cube | Header::faces;
  }
  return header;
}

Extension extension_for(const TextureShape& shape, const Format& format) {
  Extension extension{.format = code_of(Api::dxgi, shape.texel),
                      .dimension = shape.volume ? Extension::volume : Extension::picture,
                      .layers = shape.volume ? 1 : static_cast<std::uint32_t>(shape.bounds.depth)};
  if (shape.cube) {
    extension.flags = Extension::cube;
    extension.layers /= cube_faces;
  }
  if (format.colours == 3) extension.alpha_mode = Extension::opaque;
  if (format.colours == 4) extension.alpha_mode = Extension::not_alpha;
  if (format.alpha == Alpha::straight) extension.alpha_mode = Extension::straight;
  if (format.alpha == Alpha::premultiplied) extension.alpha_mode = Extension::premultiplied;
  return extension;
}

/// Many more programs read the old header, so it is written wherever it has a name for the texels.
std::optional<PixelFormat> old_pixel_format(const SaveRequest& request, Texel texel, const Extension& extension) {
  const ImageInfo& image = request.levels.front();
  const bool had_extension = texel.compression && image.metadata.extra.contains(extended_key);
  if (request.params.has("dx10") ? request.params.boolean("dx10") : had_extension) return std::nullopt;
  if (extension.layers > 1 || extension.alpha_mode == Extension::premultiplied) return std::nullopt;

  // Direct3D takes 8-bit luminance for R8_UNORM.
  if (texel == Texel::of("R8", Coding::unorm) && extension.flags != Extension::cube) {
    return PixelFormat{.flags = PixelFormat::luminance, .bits = 8, .masks = {0xff}};
  }
  // DXT1 to DXT5 say nothing of a curve.
  if (texel.compression && texel.channels() >= 3) texel = Texel::of(*texel.compression, Coding::srgb);
  const std::optional<FourCc> code = four_cc_of(texel);
  return code ? std::optional{PixelFormat{.flags = PixelFormat::by_four_cc, .four_cc = *code}} : std::nullopt;
}

std::unique_ptr<Writer> create(const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  const TextureShape shape = shape_to_write(request, Api::dxgi);
  const Extension extension = extension_for(shape, image.format);
  const std::optional<PixelFormat> old = old_pixel_format(request, shape.texel, extension);

  Header header = header_for(shape);
  if (old) header.pixel = *old;
  const Format unmarked =
      old ? format_of(legacy_texel(*old), Extension::unknown) : format_of(shape.texel, extension.alpha_mode);
  // A picture that would gain an alpha needs a mark as much as one that would pass for data.
  const bool gains_alpha = unmarked.has_alpha() && !image.format.is_data() && !image.format.has_alpha();
  mark_for(image, unmarked.is_data() || gains_alpha).copy(header.reserved.data(), header.reserved.size());

  std::string bytes;
  append_struct(bytes, header);
  if (!old) append_struct(bytes, extension);
  std::uint64_t offset = bytes.size();
  return create_texture(request, bytes, shape.texel, place_levels(shape, offset));
}

/// DXGI has no grey in sRGB, and no way to show one channel as grey.
Format stored_format(const Format& wanted, const Params& /*save*/) {
  Format stored = texture_format(wanted);
  if (!stored.is_data()) stored.colours = 3;
  return stored;
}

std::optional<EncodedImage> encode(Expansion& node, const EncodeRequest& request) {
  std::optional<EncodedImage> encoded = encode_texture(node, request, stored_format);
  const Region& bounds = request.image.bounds();
  constexpr std::int64_t block_side = 4;
  if (encoded && (bounds.width % block_side != 0 || bounds.height % block_side != 0)) {
    request.warn(
        fmt::format("Direct3D 11 loads a compressed texture only if its sides are multiples of 4, and this is "
                    "{}x{}; `resize` or `pad` can make them so",
                    bounds.width, bounds.height));
  }
  return encoded;
}

constexpr Param dds_save_params[]{
    compression_param("none bc1 bc3 bc4 bc5 bc6h bc7", "none"),
    quality_param,
    signed_param,
    {.name = "dx10",
     .type = ParamType::boolean,
     .example = "true",
     .doc = "Gives a DDS file the DX10 header, which states sRGB, even where the old header would do."}};

const RegisterFileFormat registered{{
    .name = "DDS",
    .extensions = ".dds",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("DDS |"); },
    .open = [](const LoadRequest& request) { return open_texture(request, read_header); },
    .stored_format = stored_format,
    .create = create,
    .holds_volumes = true,
    .holds_levels = true,
    .holds_metadata = {},
    .purpose = FilePurpose::textures,
    .load_params = texture_load_params,
    .save_params = dds_save_params,
    .encode = encode,
}};

}  // namespace
}  // namespace kiln::io::dds
