#include "ops/io/png/chunks.hpp"

#include "ops/io/exif.hpp"
#include "ops/io/png/png.hpp"

#include <png.h>

#include <array>

namespace kiln::io {

namespace {

/// Where the contents of a chunk lie.
struct PngChunk {
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
};

}  // namespace

PngContents walk_png(const File& file) {
  constexpr std::uint64_t signature_size = 8, checksum_size = 4;
  const auto file_size = file.size();
  const auto contents_after = [&](std::string_view heading, const PngChunk& chunk) {
    std::vector<std::byte> bytes(chunk.size);
    file.read(chunk.offset, bytes);
    if (text_of(bytes).starts_with(heading)) bytes.erase(bytes.begin(), bytes.begin() + std::ssize(heading));
    return bytes;
  };

  PngContents contents;
  for (std::uint64_t at = signature_size;;) {
    std::array<std::byte, 8 + png_xmp_heading.size()> head{};
    file.read_some(at, head);
    const PngChunk chunk{at + 8, png_get_uint_32(reinterpret_cast<png_const_bytep>(head.data()))};
    at = chunk.offset + chunk.size + checksum_size;
    if (at > file_size) throw Error("the PNG file is truncated");

    const auto type = text_of(head).substr(4, 4);
    if (type == "IEND") return contents;
    if (type.find('\0') != std::string_view::npos) throw Error("the PNG file is damaged: a chunk has no name");
    if (type == "eXIf") contents.exif = contents_after(exif_signature, chunk);
    if (type == "iTXt" && text_of(head).ends_with(png_xmp_heading))
      contents.xmp = contents_after(png_xmp_heading, chunk);
    if (type == "IDAT") {
      if (contents.pixels_offset == 0) contents.pixels_offset = chunk.offset - 8;
      contents.compressed_bytes += chunk.size;
    }
  }
}

}  // namespace kiln::io
