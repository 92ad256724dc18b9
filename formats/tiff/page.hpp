#pragma once

#include "formats/tiff/handle.hpp"

#include <kiln/engine/format.hpp>
#include <kiln/support/byte_source.hpp>

#include <array>
#include <vector>

namespace kiln::io {

/// The size and samples of a page as it is decoded. LogLuv is decoded to XYZ in floats.
struct TiffLayout {
  /// Of the current page.
  explicit TiffLayout(const TiffHandle& tiff);

  /// The smallest type that holds a sample. Throws Error when there is none.
  SampleType sample_type() const;

  friend bool operator==(const TiffLayout&, const TiffLayout&) = default;

  std::uint32_t width, height;
  std::uint16_t samples, bits, sample_format, photometric;
  /// The page is in subsampled YCbCr, and libtiff converts it to RGB.
  bool converted = false;
};

/// Where the pixels of one slice are.
struct TiffPlane {
  std::uint64_t directory = 0;
  /// ImageJ gives a large stack one directory, and the pixels of its planes follow one another. This counts them.
  std::uint64_t following = 0;
};

/// Decodes one plane to interleaved samples of the layout's type, a strip or some tiles of one row at a time.
class TiffDecoder {
public:
  /// Throws Error unless the file holds all the plane's pixels. The handle must then stay on its page.
  TiffDecoder(TiffHandle& tiff, ByteSource& file, const TiffPlane& plane);

  /// Whether rows come quickly in any order.
  bool seekable() const { return unit_ != Unit::scanline; }

  /// The width and height of the pieces that can be decoded apart. Nothing if they are too large to be worth it.
  std::optional<std::array<std::int64_t, 2>> tile_size() const;

  /// The samples of `width` pixels from (x, y) on, which last until the next call.
  const std::byte* row(std::uint32_t x, std::uint32_t y, std::uint32_t width);

private:
  enum class Unit : std::uint8_t { strip, tile, scanline, raw_rows };

  void check_extent() const;
  /// libtiff converts only whole rows.
  std::uint32_t column_step() const { return layout_.converted ? layout_.width : chunk_width_; }
  void decode_block();
  void decode_converted();
  /// Decodes the strip or tile that starts at column `x`, for one sample of a planar page or for all.
  void decode_chunk(std::uint32_t x, std::uint16_t sample, std::span<std::byte> into);
  void spread_chunk(std::uint32_t x, std::uint16_t sample);

  TiffHandle& tiff_;
  ByteSource& file_;
  TiffPlane plane_;
  TiffLayout layout_;
  Unit unit_ = Unit::strip;
  bool planar_;
  std::size_t sample_bytes_, pixel_bytes_, chunk_row_bytes_ = 0;
  std::uint32_t chunk_width_, chunk_height_ = 1;

  /// The part of the plane that `block_` holds.
  std::uint32_t first_column_ = 0, columns_ = 0, first_row_ = 0, rows_ = 0;
  std::uint32_t next_scanline_ = 0;
  std::vector<std::byte> block_, chunk_;
};

}  // namespace kiln::io
