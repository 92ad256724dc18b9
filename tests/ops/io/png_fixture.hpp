#pragma once

#include "tests/ops/io/files.hpp"

#include <zlib.h>

namespace kiln::test {

inline std::string png_chunk(const std::string& type, const std::string& contents) {
  const auto body = type + contents;
  return big_endian(contents.size(), 4) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()), 4);
}

/// A PNG file, spelled out as the specification has it.
struct PngFixture {
  enum Kind : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

  std::uint32_t width = 1, height = 1;
  char bits = 8;
  Kind kind = grey;
  bool interlaced = false;
  /// Each starts with the number of its filter.
  Bytes rows;
  std::string chunks_before, chunks_after;

  std::string bytes() const {
    uLongf size = compressBound(rows.size());
    std::string packed(size, 0);
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data(), rows.size());
    const auto header =
        big_endian(width, 4) + big_endian(height, 4) + bits + char{kind} + big_endian(interlaced ? 1 : 0, 3);
    return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + chunks_before + png_chunk("IDAT", packed.substr(0, 5)) +
           png_chunk("IDAT", packed.substr(5, size - 5)) + chunks_after + png_chunk("IEND", "");
  }
};

}  // namespace kiln::test
