#pragma once

// What KTX2 and DDS share: a header, then rows of texels or of compressed blocks at places that follow from it.

#include "formats/texture/texel.hpp"
#include "formats/volume/decompression.hpp"

#include <kiln/engine/file_format.hpp>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <bit>

namespace kiln::io {

static_assert(std::endian::native == std::endian::little, "headers and samples are copied as they are in memory");

inline constexpr int cube_faces = 6;

/// The texels of a texture and how many there are.
struct TextureShape {
  Texel texel;
  /// Of level 0. Its slices are either those of a volume, which halve with the levels, or layers, which do not.
  Region bounds;
  bool volume = false, layered = false;
  /// Whether the layers are the faces of one cube map or more.
  bool cube = false;
  std::uint32_t levels = 1;

  Region level_bounds(std::size_t level) const;
  /// The same, counted in texel blocks. Those at the right and at the bottom may hang over.
  Region level_blocks(std::size_t level) const;
  /// Of a row of texel blocks.
  std::uint64_t row_bytes(std::size_t level) const { return level_blocks(level).width * texel.bytes(); }
  std::uint64_t slice_bytes(std::size_t level) const { return level_blocks(level).height * row_bytes(level); }
  std::uint64_t level_bytes(std::size_t level) const { return level_bounds(level).depth * slice_bytes(level); }

  /// Throws Error when a header claims too many levels, or a first level larger than its file can hold. Once this has
  /// passed, no size overflows.
  void check(std::uint64_t file_size, bool supercompressed = false) const;
};

/// Where a level lies in its file.
struct LevelPlace {
  std::uint64_t offset = 0, slice_stride = 0;
  /// How many bytes it takes, if it is supercompressed.
  std::uint64_t packed_bytes = 0;
};

/// Whether x, y and z each run backwards in a file.
using ReversedAxes = std::array<bool, 3>;

/// What a header says.
struct Texture {
  TextureShape shape;
  /// The channels of the format, as `swizzle_pixels` takes them.
  std::string swizzle{};
  Format format{};
  Metadata metadata{};
  std::vector<LevelPlace> places{};
  /// The supercompression, which packs each level as a whole.
  std::optional<Codec> codec{};
  ReversedAxes reversed{};
  /// As in `FileContents`.
  std::string unread{};
};

/// Notes how a file of data codes its integers, so that they are saved in the same way.
void remember_coding(const Texel& texel, Metadata& metadata);
/// Empty unless the image is data in the type that it was read in.
std::optional<Coding> remembered_coding(const ImageInfo& image);

/// Keys of `Metadata::extra`. The first is that of `note_blocks`. The second says that a picture's blocks were `UNORM`
/// though it is encoded: a program that reads them so would be misled by a file that said sRGB.
inline constexpr const char *blocks_key = "texture:blocks", *unorm_colour_key = "texture:unorm-colour";

/// Notes which compressed blocks hold an image. A reader does so only if another file could hold them as they are.
void note_blocks(const Texel& texel, Metadata& metadata);
std::optional<Texel> noted_blocks(const Metadata& metadata);

/// As "BC7 in Zstandard", for `compression_key`. Empty if there is none.
std::string compression_of(const Texture& texture);
/// What that says of the file which an image came from.
bool was_block_compressed(const Metadata& metadata);
bool was_in_zstandard(const Metadata& metadata);

/// Texels that need unpacking or padding pass through a buffer of about this size.
inline constexpr std::int64_t texel_buffer_bytes = 1 << 18;

/// Calls `visit(pixels, offset, bytes)` for runs of a band's rows that lie together in the file. The offset counts from
/// the start of the level. The band and the level have a pixel for each texel block.
template <class Band, class Visit>
void for_each_run(const Band& band, const Region& level, const LevelPlace& place, const Texel& texel,
                  const ReversedAxes& reversed, const Visit& visit) {
  const Region& part = band.region;
  const auto row_bytes = static_cast<std::int64_t>(texel.bytes()) * level.width;
  const std::int64_t run = reversed[1] ? 1 : std::max<std::int64_t>(1, texel_buffer_bytes / row_bytes);
  for (std::int64_t z = part.z; z < part.back(); ++z) {
    const std::int64_t slice = reversed[2] ? level.back() - 1 - z : z - level.z;
    for (std::int64_t y = part.y; y < part.bottom(); y += run) {
      const std::int64_t row = reversed[1] ? level.bottom() - 1 - y : y - level.y;
      visit(band.row(y, z), slice * place.slice_stride + row * row_bytes,
            static_cast<std::size_t>(std::min(run, part.bottom() - y) * row_bytes));
    }
  }
}

/// Throws the Error for a compressed format with this name.
[[noreturn]] void refuse_compressed(std::string_view name);

constexpr std::uint64_t aligned(std::uint64_t offset, std::uint64_t step) { return (offset + step - 1) / step * step; }

template <class Struct>
Struct read_struct(ByteSource& file, std::uint64_t offset) {
  Struct value{};
  file.read(offset, std::as_writable_bytes(std::span{&value, 1}));
  return value;
}

template <class Struct>
void append_struct(std::string& bytes, const Struct& value) {
  static_assert(std::has_unique_object_representations_v<Struct>, "padding would be written to the file");
  bytes += text_of(std::as_bytes(std::span{&value, 1}));
}

}  // namespace kiln::io
