#pragma once

// What KTX2 and DDS share: a header, then rows of texels at places that follow from it.

#include "ops/io/file.hpp"
#include "ops/io/texture/texel.hpp"

#include <kiln/engine/file_format.hpp>

#include <bit>

namespace kiln::io {

static_assert(std::endian::native == std::endian::little, "headers and samples are copied as they are in memory");

/// The texels of a texture and how many there are.
struct TextureShape {
  Texel texel;
  /// Of level 0. Its slices are either those of a volume, which halve with the levels, or layers, which do not.
  Region bounds;
  bool volume = false, layered = false;
  std::uint32_t levels = 1;

  /// Throws Error when the levels are not those of a texture.
  static TextureShape of(const std::vector<ImageInfo>& levels);

  Region level_bounds(std::size_t level) const;
  std::uint64_t row_bytes(std::size_t level) const { return level_bounds(level).width * texel.bytes(); }
  std::uint64_t slice_bytes(std::size_t level) const { return level_bounds(level).height * row_bytes(level); }
  std::uint64_t level_bytes(std::size_t level) const { return level_bounds(level).depth * slice_bytes(level); }

  /// Throws Error when a header claims too many levels, or a first level larger than its file. Once this has passed,
  /// no size overflows.
  void check(std::uint64_t file_size) const;
};

/// Where a level lies in its file.
struct LevelPlace {
  std::uint64_t offset = 0, slice_stride = 0;
};

/// What a header says.
struct Texture {
  TextureShape shape;
  /// Has the texel's channels, or leaves out the last.
  Format format;
  std::vector<LevelPlace> places;
  bool bottom_up = false;
};

/// Reads the level that the request chooses.
std::unique_ptr<Reader> open_texture(const LoadRequest& request, Texture (*read_header)(const File&, const Warn&));

/// Writes the header at once, and each band in its place as it comes.
std::unique_ptr<Writer> create_texture(const SaveRequest& request, std::string_view header, const Texel& texel,
                                       std::vector<LevelPlace> places);

/// Throws the Error for a compressed format with this name.
[[noreturn]] void refuse_compressed(std::string_view name);

template <class Struct>
Struct read_struct(const File& file, std::uint64_t offset) {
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
