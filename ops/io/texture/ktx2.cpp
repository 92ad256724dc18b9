// Khronos texture files, version 2: a header, an index of the levels, a data format descriptor, keys with values, and
// the levels from the smallest to the largest.

#include "ops/io/formats.hpp"
#include "ops/io/texture/texture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

namespace kiln::io::ktx2 {
namespace {

constexpr std::array<char, 12> identifier{'\xab', 'K', 'T', 'X', ' ', '2', '0', '\xbb', '\r', '\n', '\x1a', '\n'};

struct Header {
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

/// The start of a data format descriptor. A ChannelDescriptor for each channel follows.
struct Descriptor {
  enum Model : std::uint8_t { rgba = 1, etc1s = 163, uastc = 166 };
  enum Primaries : std::uint8_t { no_primaries, srgb_primaries };
  enum Transfer : std::uint8_t { no_transfer, linear, srgb };
  enum Flag : std::uint8_t { straight, premultiplied };

  std::uint32_t total_bytes = 0, vendor_and_type = 0;
  std::uint16_t version = 2, block_bytes = 0;
  std::uint8_t model = rgba, primaries = no_primaries, transfer = no_transfer, flags = straight;
  std::array<std::uint8_t, 4> block_sides{};
  std::array<std::uint8_t, 8> plane_bytes{};
};

struct ChannelDescriptor {
  enum Kind : std::uint8_t { alpha = 15, no_curve = 0x10, has_sign = 0x40, floating = 0x80 };

  std::uint16_t first_bit = 0;
  std::uint8_t bits_less_one = 0, kind = 0;
  /// The samples that stand for 0, or -1 if they are signed, and for 1.
  std::uint32_t position = 0, lower = 0, upper = 0;
};

using Keys = std::map<std::string, std::string>;

std::uint64_t aligned(std::uint64_t offset, std::uint64_t step) { return (offset + step - 1) / step * step; }

Texel checked_texel(const Header& header, const Descriptor& descriptor) {
  struct Family {
    std::uint32_t first, last;
    std::string_view name;
  };
  constexpr Family compressed[]{
      {131, 134, "BC1"},
      {135, 136, "BC2"},
      {137, 138, "BC3"},
      {139, 140, "BC4"},
      {141, 142, "BC5"},
      {143, 144, "BC6H"},
      {145, 146, "BC7"},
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
  if (const std::uint32_t scheme = header.supercompression; scheme != 0) {
    constexpr std::array schemes{"BasisLZ", "Zstandard", "zlib"};
    refuse_compressed(scheme <= schemes.size() ? schemes.at(scheme - 1) : fmt::format("scheme {}", scheme));
  }

  const auto texel = texel_of(Api::vulkan, header.format);
  if (!texel) throw Error(fmt::format("Vulkan format {} is not supported", header.format));
  if (descriptor.plane_bytes[0] != texel->bytes()) {
    throw Error(fmt::format("the header's format has texels of {} bytes, but the format descriptor says {}",
                            texel->bytes(), descriptor.plane_bytes[0]));
  }
  return *texel;
}

/// Values that are text lose their terminator.
Keys read_keys(const File& file, const Header& header) {
  if (std::uint64_t{header.keys_offset} + header.keys_bytes > file.size()) {
    throw Error("the file is truncated inside its keys and values");
  }
  std::string bytes(header.keys_bytes, '\0');
  file.read(header.keys_offset, std::as_writable_bytes(std::span{bytes}));

  Keys keys;
  std::uint32_t length = 0;
  for (std::size_t at = 0; at + sizeof length <= bytes.size(); at = aligned(at + sizeof length + length, 4)) {
    std::memcpy(&length, &bytes[at], sizeof length);
    const std::string_view entry = std::string_view{bytes}.substr(at + sizeof length, length);
    const std::size_t key_end = entry.find('\0');
    if (entry.size() < length || key_end == std::string_view::npos) throw Error("its keys and values are damaged");
    const std::string_view value = entry.substr(key_end + 1);
    if (entry.starts_with("KTX")) keys.emplace(entry.substr(0, key_end), value.substr(0, value.find('\0')));
  }
  return keys;
}

Format format_of(const Texel& texel, const Descriptor& descriptor, std::string_view swizzle, const Warn& warn) {
  const bool grey = (texel.channels == 1 && swizzle == "rrr1") || (texel.channels == 2 && swizzle == "rrrg");
  const bool curved = texel.coding == Coding::srgb || descriptor.transfer > Descriptor::linear;
  const bool fractions = !is_integer(texel.type) || (!texel.is_plain_integer() && !is_signed(texel.type));
  const bool shows_colour = texel.channels >= 3 || grey || (texel.channels == 1 && curved);
  if (!grey && !swizzle.empty() && swizzle != "rgba" && (swizzle != "rgb1" || texel.channels != 3)) {
    warn("its channels are read as they are stored, without its swizzle");
  }
  if (!fractions || !shows_colour || (!curved && descriptor.primaries == Descriptor::no_primaries)) {
    return {.colours = texel.channels, .light = Light::data, .type = texel.type};
  }

  if (descriptor.primaries > Descriptor::srgb_primaries) warn("its primaries are taken for those of sRGB");
  if (descriptor.transfer > Descriptor::srgb) warn("its transfer function is taken for that of sRGB");
  Format format{
      .colours = texel.channels < 3 ? 1 : 3, .light = curved ? Light::encoded : Light::linear, .type = texel.type};
  if (texel.channels % 2 == 0) {
    format.alpha = (descriptor.flags & Descriptor::premultiplied) != 0 ? Alpha::premultiplied : Alpha::straight;
  }
  return format;
}

/// The faces of a cube map count as layers.
TextureShape shape_of(const Header& header, const Texel& texel) {
  if (header.faces != 1 && header.faces != 6) throw Error(fmt::format("a texture cannot have {} faces", header.faces));
  const std::uint64_t layers = std::uint64_t{std::max(header.layers, 1U)} * header.faces;
  const bool volume = header.depth > 1;
  if (volume && layers > 1) throw Error("arrays of volumes are not supported");
  return {.texel = texel,
          .bounds = checked_bounds(header.width, std::max(header.height, 1U), volume ? header.depth : layers),
          .volume = volume,
          .layered = !volume && (header.layers > 0 || layers > 1),
          .levels = std::max(header.levels, 1U)};
}

std::vector<LevelPlace> read_index(const File& file, const TextureShape& shape) {
  const std::uint64_t size = file.size();
  shape.check(size);
  std::vector<LevelPlace> places;
  for (std::size_t level = 0; level < shape.levels; ++level) {
    const auto entry = read_struct<IndexEntry>(file, sizeof(Header) + level * sizeof(IndexEntry));
    if (entry.bytes != shape.level_bytes(level)) {
      throw Error(fmt::format("the header disagrees with the data: level {} is {} and needs {} bytes, but has {}",
                              level, to_string(shape.level_bounds(level)), shape.level_bytes(level), entry.bytes));
    }
    if (entry.offset > size - entry.bytes) throw Error(fmt::format("the file is truncated inside level {}", level));
    if (entry.offset < sizeof(Header) + shape.levels * sizeof(IndexEntry)) {
      throw Error(fmt::format("the index puts level {} inside the header", level));
    }
    places.push_back({entry.offset, shape.slice_bytes(level)});
  }
  return places;
}

Texture read_header(const File& file, const Warn& warn) {
  const auto header = read_struct<Header>(file, 0);
  if (header.signature != identifier) throw Error("this is not a KTX file of version 2");
  const auto descriptor = read_struct<Descriptor>(file, header.descriptor_offset);
  const TextureShape shape = shape_of(header, checked_texel(header, descriptor));

  // An orientation has a letter for the way that each axis runs: right or left, down or up, in or out.
  Keys keys = read_keys(file, header);
  const std::string& orientation = keys["KTXorientation"];
  if (orientation.starts_with('l')) warn("its rows run from right to left, and are read as they are stored");
  return {shape, format_of(shape.texel, descriptor, keys["KTXswizzle"], warn), read_index(file, shape),
          orientation.find('u') == 1};
}

ChannelDescriptor describe_channel(const Texel& texel, int channel) {
  const auto bits = static_cast<int>(8 * size_of(texel.type));
  ChannelDescriptor described{.first_bit = static_cast<std::uint16_t>(channel * bits),
                              .bits_less_one = static_cast<std::uint8_t>(bits - 1),
                              .kind = static_cast<std::uint8_t>(channel),
                              .upper = unit_sample(texel)};
  if (channel == 3) described.kind = ChannelDescriptor::alpha;
  if (channel == 3 && texel.coding == Coding::srgb) described.kind |= ChannelDescriptor::no_curve;
  if (is_signed(texel.type)) {
    described.kind |= ChannelDescriptor::has_sign;
    described.lower = -described.upper;
  }
  if (!is_integer(texel.type)) {
    described.kind |= ChannelDescriptor::floating;
    described.lower = std::bit_cast<std::uint32_t>(-1.0f);
    described.upper = std::bit_cast<std::uint32_t>(1.0f);
  }
  return described;
}

/// Data is told from linear colour by having no primaries.
std::string descriptor_for(const Texel& texel, const Format& format) {
  const std::size_t size = sizeof(Descriptor) + texel.channels * sizeof(ChannelDescriptor);
  Descriptor descriptor{.total_bytes = static_cast<std::uint32_t>(size),
                        .block_bytes = static_cast<std::uint16_t>(size - sizeof(Descriptor::total_bytes)),
                        .plane_bytes = {static_cast<std::uint8_t>(texel.bytes())}};
  if (!format.is_data()) descriptor.primaries = Descriptor::srgb_primaries;
  if (!texel.is_plain_integer()) descriptor.transfer = Descriptor::linear;
  if (texel.coding == Coding::srgb) descriptor.transfer = Descriptor::srgb;
  if (format.alpha == Alpha::premultiplied) descriptor.flags = Descriptor::premultiplied;

  std::string bytes;
  append_struct(bytes, descriptor);
  for (int channel = 0; channel < texel.channels; ++channel) append_struct(bytes, describe_channel(texel, channel));
  return bytes;
}

std::string keys_for(const TextureShape& shape, const Format& format) {
  Keys keys{{"KTXorientation", shape.volume ? "rdi" : "rd"}, {"KTXwriter", "kiln"}};
  if (!format.is_data() && format.colours == 1) keys["KTXswizzle"] = "rrr1";

  std::string bytes;
  for (const auto& [key, value] : keys) {
    const std::string entry = fmt::format("{0}{2}{1}{2}", key, value, '\0');
    append_struct(bytes, static_cast<std::uint32_t>(entry.size()));
    bytes += entry;
    bytes.resize(aligned(bytes.size(), 4));
  }
  return bytes;
}

std::unique_ptr<Writer> create(const SaveRequest& request) {
  const TextureShape shape = TextureShape::of(request.levels);
  const Format& format = request.levels.front().format;
  const std::string descriptor = descriptor_for(shape.texel, format), keys = keys_for(shape, format);
  const auto word = [](auto number) { return static_cast<std::uint32_t>(number); };
  const std::uint32_t index_end = word(sizeof(Header) + shape.levels * sizeof(IndexEntry));
  const Header header{.format = code_of(Api::vulkan, shape.texel),
                      .type_size = word(size_of(format.type)),
                      .width = word(shape.bounds.width),
                      .height = word(shape.bounds.height),
                      .depth = word(shape.volume ? shape.bounds.depth : 0),
                      .layers = word(shape.layered ? shape.bounds.depth : 0),
                      .levels = shape.levels,
                      .descriptor_offset = index_end,
                      .descriptor_bytes = word(descriptor.size()),
                      .keys_offset = word(index_end + descriptor.size()),
                      .keys_bytes = word(keys.size())};

  std::vector<LevelPlace> places(shape.levels);
  std::uint64_t end = header.keys_offset + header.keys_bytes;
  for (std::size_t level = shape.levels; level-- > 0;) {
    places[level] = {aligned(end, std::lcm(shape.texel.bytes(), 4)), shape.slice_bytes(level)};
    end = places[level].offset + shape.level_bytes(level);
  }

  std::string bytes;
  append_struct(bytes, header);
  for (std::size_t level = 0; level < shape.levels; ++level) {
    append_struct(bytes, IndexEntry{places[level].offset, shape.level_bytes(level), shape.level_bytes(level)});
  }
  return create_texture(request, bytes + descriptor + keys, shape.texel, std::move(places));
}

const RegisterFileFormat registered{{
    .name = "KTX2",
    .extensions = ".ktx2",
    // Version 1 is recognised too, to be refused by name.
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("\xabKTX "); },
    .open = [](const LoadRequest& request) { return open_texture(request, read_header); },
    .stored_format = [](const Format& wanted, const Params& /*save*/) { return texture_format(wanted); },
    .create = create,
    .holds_volumes = true,
    .holds_levels = true,
}};

}  // namespace
}  // namespace kiln::io::ktx2
