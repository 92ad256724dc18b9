#include "formats/png/chunks.hpp"

#include <png.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <array>

namespace kiln::io {

std::string PngChunk::contents(ByteSource& file) const {
  std::string bytes(size, '\0');
  file.read(offset, std::as_writable_bytes(std::span{bytes}));
  return bytes;
}

const PngChunk* PngContents::find(std::string_view type) const {
  const auto found = std::ranges::find_if(chunks, [&](const PngChunk& chunk) { return chunk.is(type); });
  return found != chunks.end() ? &*found : nullptr;
}

PngContents walk_png(ByteSource& file) {
  constexpr std::uint64_t signature_size = 8, checksum_size = 4;
  constexpr std::string_view end_heading{"\0\0\0\0IEND", 8};
  const auto file_size = file.size();

  std::array<png_byte, signature_size> signature{};
  file.read(0, std::as_writable_bytes(std::span{signature}));
  if (png_sig_cmp(signature.data(), 0, signature.size()) != 0)
    throw damaged_png("it does not start as a PNG file does");

  PngContents contents;
  for (std::uint64_t at = signature_size;;) {
    std::array<std::byte, end_heading.size()> bytes{};
    const auto heading = text_of(bytes).substr(0, file.read_some(at, bytes));
    PngChunk chunk{.size = png_get_uint_32(reinterpret_cast<png_const_bytep>(bytes.data())),
                   .offset = at + bytes.size()};
    text_of(bytes).copy(chunk.name.data(), chunk.name.size(), 4);
    contents.has_end = chunk.is("IEND");
    if (contents.has_end || end_heading.starts_with(heading)) return contents;

    if (chunk.offset + chunk.size + checksum_size > file_size) throw Error("the PNG file is truncated");
    if (std::ranges::count(chunk.name, '\0') > 0) throw damaged_png("a chunk has no name");
    if (chunk.is("IDAT")) {
      if (contents.pixels_offset == 0) contents.pixels_offset = at;
      contents.compressed_bytes += chunk.size;
    }
    contents.chunks.push_back(chunk);
    at = chunk.offset + chunk.size + checksum_size;
  }
}

Error damaged_png(const std::string& cause) { return Error{"the PNG file is damaged: " + cause}; }

}  // namespace kiln::io
