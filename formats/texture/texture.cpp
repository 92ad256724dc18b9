#include "formats/texture/texture.hpp"

#include "formats/extra.hpp"
#include "formats/integers.hpp"
#include "formats/texture/texel_codes.hpp"

#include <fmt/format.h>
#include <kiln/formats/compression.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

constexpr const char* coding_key = "texture:coding";

std::string coding_note(SampleType type, Coding coding) {
  return fmt::format("{} {}", to_string(type), static_cast<int>(coding));
}

}  // namespace

Region TextureShape::level_bounds(std::size_t level) const {
  const auto halved = [level](std::int64_t side) { return std::max<std::int64_t>(side >> level, 1); };
  return {0, 0, 0, halved(bounds.width), halved(bounds.height), volume ? halved(bounds.depth) : bounds.depth};
}

Region TextureShape::level_blocks(std::size_t level) const {
  const Region pixels = level_bounds(level);
  return {0, 0, 0, texel.blocks_along(pixels.width), texel.blocks_along(pixels.height), pixels.depth};
}

void TextureShape::check(std::uint64_t file_size, bool supercompressed) const {
  const auto longest = static_cast<std::uint64_t>(std::max({bounds.width, bounds.height, volume ? bounds.depth : 1}));
  const auto most_levels = static_cast<std::uint32_t>(std::bit_width(longest));
  if (levels > most_levels) {
    throw Error(fmt::format("the header claims {} levels, but a {} texture has at most {}", levels, to_string(bounds),
                            most_levels));
  }
  // A supercompressed level is checked against its own bytes when it is opened.
  if (!supercompressed &&
      file_size / row_bytes(0) / level_blocks(0).height < static_cast<std::uint64_t>(bounds.depth)) {
    throw Error(fmt::format("the file is truncated: its {} bytes cannot hold the {} texture that its header claims",
                            file_size, to_string(bounds)));
  }
}

void remember_coding(const Texel& texel, Metadata& metadata) {
  if (is_integer(texel.type())) metadata.extra[coding_key] = coding_note(texel.type(), texel.coding());
}

std::optional<Coding> remembered_coding(const ImageInfo& image) {
  if (!image.format.is_data()) return std::nullopt;
  for (const Coding coding : {Coding::unorm, Coding::snorm, Coding::srgb, Coding::uint, Coding::sint}) {
    if (extra_text(image.metadata, coding_key) == coding_note(image.format.type, coding)) return coding;
  }
  return std::nullopt;
}

void note_blocks(const Texel& texel, Metadata& metadata) {
  metadata.extra[blocks_key] = std::to_string(code_of(Api::vulkan, texel));
}

std::optional<Texel> noted_blocks(const Metadata& metadata) {
  const auto code = read_whole_number(extra_text(metadata, blocks_key));
  return code ? texel_of(Api::vulkan, *code) : std::nullopt;
}

std::string compression_of(const Texture& texture) {
  std::vector<std::string_view> names;
  if (const auto& format = texture.shape.texel.compression) names.push_back(name_of(*format));
  if (texture.codec) names.emplace_back(texture.codec == Codec::zlib ? "zlib" : "Zstandard");
  return fmt::to_string(fmt::join(names, " in "));
}

bool was_block_compressed(const Metadata& metadata) { return extra_text(metadata, compression_key).starts_with("BC"); }

bool was_in_zstandard(const Metadata& metadata) { return extra_text(metadata, compression_key).ends_with("Zstandard"); }

void refuse_compressed(std::string_view name) {
  throw Error(fmt::format("the texture is compressed with {}, which kiln does not decode", name));
}

}  // namespace kiln::io
