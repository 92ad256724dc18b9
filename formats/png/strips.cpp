#include "formats/png/strips.hpp"

#include "formats/bilevel.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <zlib.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <bit>
#include <memory>
#include <new>
#include <stdexcept>

namespace kiln::io {
namespace {

/// `append_deflated` takes the rows, and the bytes to append to.
template <class Deflate>
void make_pixel_chunk(std::span<const std::byte> filtered, Chunk& strip, const Deflate& append_deflated) {
  strip.checksum = isal_adler32(1, reinterpret_cast<const std::uint8_t*>(filtered.data()), filtered.size());

  // The data follows its length and its type, and is followed by the checksum of the type and the data.
  constexpr std::size_t field = 4;
  const auto start = bytes_of("....IDAT");
  strip.encoded.assign(start.begin(), start.end());
  append_deflated(filtered, strip.encoded);
  const std::size_t length = strip.encoded.size() - start.size();
  strip.encoded.resize(strip.encoded.size() + field);
  auto* chunk = reinterpret_cast<png_bytep>(strip.encoded.data());
  png_save_uint_32(chunk, length);
  png_save_uint_32(chunk + start.size() + length, crc32_gzip_refl(0, chunk + field, field + length));
}

/// As `Deflater::append_piece`, through zlib.
void append_tight_piece(std::span<const std::byte> plain, std::vector<std::byte>& encoded) {
  // A negative size of the window asks for no header and no checksum.
  constexpr int window_bits = -15, memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc{};
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner{&stream, &deflateEnd};

  // zlib's bound leaves out the empty block that ends the piece at a byte.
  constexpr std::size_t flush_bytes = 16;
  const std::size_t start = encoded.size();
  encoded.resize(start + deflateBound(&stream, plain.size()) + flush_bytes);
  // zlib only reads its input, though it does not say so.
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(plain.data()));
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(&encoded[start]);
  stream.avail_out = encoded.size() - start;
  if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0)
    throw std::logic_error("deflate outgrew its worst case");
  encoded.resize(start + stream.total_out);
}

}  // namespace

void PngStripEncoder::operator()(Chunk& strip) {
  filter(strip);
  make_pixel_chunk(std::as_bytes(std::span{filtered_}), strip,
                   [this](auto plain, auto& encoded) { deflater_.append_piece(plain, encoded); });
}

void PngStripEncoder::filter(const Chunk& strip) {
  const std::size_t step = format_.pixel_bytes(), row_bytes = strip.region.width * step;
  filtered_.resize(strip.region.height * (1 + row_bytes));
  for (std::int64_t y = 0; y < strip.region.height; ++y) {
    const auto* from = reinterpret_cast<const std::uint8_t*>(&strip.plain[y * row_bytes]);
    auto* to = &filtered_[y * (1 + row_bytes)];
    *to++ = PNG_FILTER_VALUE_SUB;
    std::copy_n(from, step, to);
    for (std::size_t i = step; i < row_bytes; ++i) to[i] = from[i] - from[i - step];
    if (std::endian::native == std::endian::little)
      swap_bytes(std::as_writable_bytes(std::span{to, row_bytes}), size_of(format_.type));
  }
}

ChunkQueue::Step packed_png_strip_encoder(int bits) {
  return [bits](Chunk& strip) {
    std::vector<std::byte> rows;
    for (std::int64_t y = 0; y < strip.region.height; ++y) {
      rows.push_back(std::byte{PNG_FILTER_VALUE_NONE});
      pack_row(std::span{strip.plain}.subspan(y * strip.region.width, strip.region.width), bits, rows);
    }
    make_pixel_chunk(rows, strip, append_tight_piece);
  };
}

}  // namespace kiln::io
