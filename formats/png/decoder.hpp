#pragma once

#include <png.h>
#include <kiln/engine/image_info.hpp>
#include <kiln/engine/view.hpp>

#include <functional>
#include <span>

namespace kiln::io {

/// libpng's state for reading one image. Its errors are thrown through its C frames, which hold nothing to release.
class PngDecoder {
public:
  /// Fills the bytes from an offset of the file, or throws Error.
  using Source = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;

  explicit PngDecoder(Source source);
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  /// Reads up to the pixels, of which there are this many bytes, and returns the image's bounds.
  Region read_header(std::uint64_t file_size, std::uint64_t compressed_bytes) const;

  /// Has libpng apply the transformations that have been set, and returns the format of the rows that follow.
  Format start();

  /// Fills the next rows. Those of an interlaced image must be all of them.
  void read(const Pixels& rows) const;

  png_structp png = nullptr;
  png_infop info = nullptr;

private:
  Source source_;
  std::uint64_t offset_ = 0;
  int passes_ = 1;
};

}  // namespace kiln::io
