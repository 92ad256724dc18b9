#include "formats/texture/texture.hpp"

#include "formats/extra.hpp"

#include <fmt/format.h>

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

void refuse_compressed(std::string_view name) {
  throw Error(fmt::format("the texture is compressed with {}, which kiln does not decode", name));
}

}  // namespace kiln::io
