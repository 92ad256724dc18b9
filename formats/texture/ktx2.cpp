// Khronos texture files, version 2: a header, an index of the levels, a data format descriptor, keys with values, and
// the levels from the smallest to the largest.

#include "formats/texture/block_encoding.hpp"
#include "formats/texture/ktx2_descriptor.hpp"
#include "formats/texture/ktx2_keys.hpp"
#include "formats/texture/ktx2_zstandard.hpp"
#include "formats/texture/params.hpp"
#include "formats/texture/texture_reader.hpp"
#include "formats/texture/texture_writer.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/params.hpp>

#include <algorithm>
#include <numeric>

namespace kiln::io::ktx2 {
namespace {

constexpr std::array<char, 12> identifier{'\xab', 'K', 'T', 'X', ' ', '2', '0', '\xbb', '\r', '\n', '\x1a', '\n'};

struct Header {
  enum Scheme : std::uint8_t { none, basis_lz, zstandard, zlib };

  std::array<char, 12> signature = identifier;
  std::uint32_t format = 0, type_size = 0;
  /// Zero for an axis that the texture does not have, and for the layers of one that is no array.
  std::uint32_t width = 0, height = 0, depth = 0, layers = 0;
  std::uint32_t faces = 1, levels = 0, supercompression = 0;
  std::uint32_t descriptor_offset = 0, descriptor_bytes = 0, keys_offset = 0, keys_bytes = 0;
  std::uint64_t global_data_offset = 0, global_data_bytes = 0;
};
static_assert(sizeof(Header) == 80);

struct IndexEntry {
  std::uint64_t offset = 0, bytes = 0, uncompressed_bytes = 0;
};

std::optional<Codec> codec_of(const Header& header) {
  switch (header.supercompression) {
    case Header::none:
      return std::nullopt;
    case Header::zstandard:
      return Codec::zstandard;
    case Header::zlib:
      return Codec::zlib;
    case Header::basis_lz:
      refuse_compressed("BasisLZ");
    default:
      refuse_compressed(fmt::format("scheme {}", header.supercompression));
  }
}

Texel checked_texel(const Header& header, const Descriptor& descriptor) {
  struct Family {
    std::uint32_t first, last;
    std::string_view name;
  };
  constexpr Family compressed[]{
      {147, 152, "ETC2"},
      {153, 156, "EAC"},
      {157, 184, "ASTC"},
      {1000054000, 1000054007, "PVRTC"},
      {1000066000, 1000066013, "ASTC"},
  };
  for (const Family& family : compressed) {
    if (header.format >= family.first && header.format <= family.last) refuse_compressed(family.name);
  }
  if (descriptor.model == Descriptor::etc1s) refuse_compressed("Basis Universal (ETC1S)");
  if (descriptor.model == Descriptor::uastc) refuse_compressed("Basis Universal (UASTC)");

  const auto texel = texel_of(Api::vulkan, header.format);
  if (!texel) throw Error(fmt::format("Vulkan format {} is not supported", header.format));
  // A file whose levels are supercompressed need not state the size.
  const bool states_size = header.supercompression == 0 || descriptor.plane_bytes[0] != 0;
  if (states_size && descriptor.plane_bytes[0] != texel->bytes()) {
    throw Error(fmt::format("the header's format has texels of {} bytes, but the format descriptor says {}",
                            texel->bytes(), descriptor.plane_bytes[0]));
  }
  return *texel;
}

std::string read_key_bytes(ByteSource& file, const Header& header) {
  if (std::uint64_t{header.keys_offset} + header.keys_bytes > file.size()) {
    throw Error("the file is truncated inside its keys and values");
  }
  std::string bytes(header.keys_bytes, '\0');
  file.read(header.keys_offset, std::as_writable_bytes(std::span{bytes}));
  return bytes;
}

/// The faces of a cube map count as layers.
TextureShape shape_of(const Header& header, const Texel& texel) {
  if (header.faces != 1 && header.faces != cube_faces)
    throw Error(fmt::format("a texture cannot have {} faces", header.faces));
  const std::uint64_t layers = std::uint64_t{std::max(header.layers, 1U)} * header.faces;
  const bool volume = header.depth > 1;
  if (volume && layers > 1) throw Error("arrays of volumes are not supported");
  return {.texel = texel,
          .bounds = checked_bounds(header.width, std::max(header.height, 1U), volume ? header.depth : layers),
          .volume = volume,
          .layered = !volume && (header.layers > 0 || layers > 1),
          .cube = header.faces == cube_faces,
          .levels = std::max(header.levels, 1U)};
}

std::vector<LevelPlace> read_index(ByteSource& file, const TextureShape& shape, bool supercompressed) {
  const std::uint64_t size = file.size();
  shape.check(size, supercompressed);
  std::vector<LevelPlace> places;
  for (std::size_t level = 0; level < shape.levels; ++level) {
    const auto entry = read_struct<IndexEntry>(file, sizeof(Header) + level * sizeof(IndexEntry));
    const std::uint64_t bytes = supercompressed ? entry.uncompressed_bytes : entry.bytes;
    if (bytes != shape.level_bytes(level)) {
      throw Error(fmt::format("the header disagrees with the data: level {} is {} and needs {} bytes, but has {}",
                              level, to_string(shape.level_bounds(level)), shape.level_bytes(level), bytes));
    }
    if (entry.bytes > size || entry.offset > size - entry.bytes)
      throw Error(fmt::format("the file is truncated inside level {}", level));
    if (entry.offset < sizeof(Header) + shape.levels * sizeof(IndexEntry)) {
      throw Error(fmt::format("the index puts level {} inside the header", level));
    }
    places.push_back({entry.offset, shape.slice_bytes(level), entry.bytes});
  }
  return places;
}

Texture read_header(ByteSource& file, const LoadRequest& request) {
  const auto header = read_struct<Header>(file, 0);
  if (header.signature != identifier) throw Error("this is not a KTX file of version 2");
  const auto descriptor = read_struct<Descriptor>(file, header.descriptor_offset);
  const Texel texel = checked_texel(header, descriptor);
  Texture texture{.shape = shape_of(header, texel), .codec = codec_of(header)};
  texture.places = read_index(file, texture.shape, texture.codec.has_value());
  const bool grey = read_keys(texture, read_key_bytes(file, header));

  // What is asked for as data may be in any colour space, even one that kiln cannot convert.
  const bool as_numbers = request.params.has("data") && request.params.boolean("data");
  const auto channels = static_cast<int>(texture.swizzle.size());
  texture.format = as_numbers ? Format{.colours = channels, .light = Light::data, .type = texel.type()}
                              : format_of(texel, descriptor, channels, grey);
  return texture;
}

/// What the descriptor is to say. A GPU decodes no curve from UNORM blocks, so a picture in them is declared as the
/// numbers that it is, and only the mark says more.
Format declared_format(const Texel& texel, const Format& format) {
  const bool is_plain = !format.space && format.alpha != Alpha::premultiplied;
  return texel.compression && texel.coding() == Coding::unorm && is_plain ? as_data(format) : format;
}

bool wants_zstandard(const SaveRequest& request) {
  const Params& save = request.params;
  if (save.is_set("zstd")) return save.boolean("zstd");
  if (save.is_set("compression") && save.text("compression") == "none") return false;
  return save.text("compression") == "zstd" || (request.replaced && was_in_zstandard(*request.replaced));
}

/// All that comes before the levels.
struct Preamble {
  TextureShape shape;
  Header::Scheme scheme;
  std::string descriptor, keys;

  std::uint64_t index_end() const { return sizeof(Header) + shape.levels * sizeof(IndexEntry); }
  std::uint64_t size() const { return index_end() + descriptor.size() + keys.size(); }

  Header header() const {
    const std::int64_t faces = shape.cube ? cube_faces : 1;
    const bool is_array = shape.cube ? shape.bounds.depth > faces : shape.layered;
    const auto word = [](auto number) { return static_cast<std::uint32_t>(number); };
    return {.format = code_of(Api::vulkan, shape.texel),
            .type_size = word(shape.texel.compression ? 1 : size_of(shape.texel.type())),
            .width = word(shape.bounds.width),
            .height = word(shape.bounds.height),
            .depth = word(shape.volume ? shape.bounds.depth : 0),
            .layers = word(is_array ? shape.bounds.depth / faces : 0),
            .faces = word(faces),
            .levels = shape.levels,
            .supercompression = scheme,
            .descriptor_offset = word(index_end()),
            .descriptor_bytes = word(descriptor.size()),
            .keys_offset = word(index_end() + descriptor.size()),
            .keys_bytes = word(keys.size())};
  }

  std::string operator()(const std::vector<LevelPlace>& places) const {
    std::string bytes;
    append_struct(bytes, header());
    for (std::size_t level = 0; level < shape.levels; ++level) {
      const std::uint64_t plain = shape.level_bytes(level);
      append_struct(
          bytes, IndexEntry{places[level].offset, scheme == Header::none ? plain : places[level].packed_bytes, plain});
    }
    return bytes + descriptor + keys;
  }
};

std::unique_ptr<Writer> create(const SaveRequest& request) {
  const TextureShape shape = shape_to_write(request, Api::vulkan);
  const ImageInfo& image = request.levels.front();
  const Format format = declared_format(shape.texel, image.format);
  const bool implies_colour = shape.texel.coding() == Coding::srgb || shape.texel.coding() == Coding::ufloat;
  const Preamble preamble{shape, wants_zstandard(request) ? Header::zstandard : Header::none,
                          descriptor_for(shape.texel, format),
                          keys_for(request, shape, mark_for(image, format.is_data() && !implies_colour))};
  if (preamble.scheme == Header::zstandard) return create_supercompressed(request, shape, preamble);

  std::vector<LevelPlace> places(shape.levels);
  std::uint64_t end = preamble.size();
  for (std::size_t level = shape.levels; level-- > 0;) {
    places[level] = {aligned(end, std::lcm(shape.texel.bytes(), 4)), shape.slice_bytes(level)};
    end = places[level].offset + shape.level_bytes(level);
  }
  return create_texture(request, preamble(places), shape.texel, places);
}

/// Few programs heed the space that a file names, so only colour that came from such a file keeps its own.
Format stored_format(const Format& wanted, const Params& /*save*/) {
  Format stored = texture_format(wanted);
  if (const auto codes = codes_of(wanted.space); codes && !stored.is_data()) {
    stored.space = wanted.space;
    if (codes->transfer >= ColourCodes::srgb) stored.light = wanted.light;
  }
  return stored;
}

constexpr Param ktx2_save_params[]{
    compression_param("none bc1 bc3 bc4 bc5 bc6h bc7 zstd", "none"),
    quality_param,
    signed_param,
    {.name = "zstd",
     .type = ParamType::boolean,
     .initial = "false",
     .example = "true",
     .doc =
         "Packs each level of a KTX2 file with Zstandard, without loss. A file that is saved over stays as it was."}};

const RegisterFileFormat registered{{
    .name = "KTX2",
    .extensions = ".ktx2",
    // Version 1 is recognised too, to be refused by name.
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("\xabKTX "); },
    .open = [](const LoadRequest& request) { return open_texture(request, read_header); },
    .stored_format = stored_format,
    .create = create,
    .holds_volumes = true,
    .holds_levels = true,
    .holds_metadata = {.text = true},
    .purpose = FilePurpose::textures,
    .load_params = texture_load_params,
    .save_params = ktx2_save_params,
    .encode = [](Expansion& node,
                 const EncodeRequest& request) { return encode_texture(node, request, stored_format); },
}};

}  // namespace
}  // namespace kiln::io::ktx2
