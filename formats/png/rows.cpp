#include "formats/png/rows.hpp"

#include "formats/png/chunks.hpp"

#include <isa-l/crc.h>
#include <png.h>
#include <kiln/engine/parallel.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/chunked_writer.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

/// The bytes of one pixel, which has at most eight, side by side. The lanes past its end hold nothing of use.
using PixelBytes = std::uint8_t __attribute__((vector_size(8)));
using WidePixel = std::int16_t __attribute__((vector_size(16)));

WidePixel widened(const std::uint8_t* bytes) {
  PixelBytes pixel{};
  std::memcpy(&pixel, bytes, sizeof pixel);
  return __builtin_convertvector(pixel, WidePixel);
}

WidePixel magnitude(WidePixel v) { return v > -v ? v : -v; }

WidePixel paeth(WidePixel left, WidePixel up, WidePixel corner) {
  const WidePixel from_left = magnitude(up - corner), from_up = magnitude(left - corner);
  const WidePixel from_corner = magnitude((up - corner) + (left - corner));
  const WidePixel nearest_above = from_up > from_corner ? corner : up;
  return from_left > (from_up < from_corner ? from_up : from_corner) ? nearest_above : left;
}

/// Adds each pixel's prediction. All three rows must have room for a PixelBytes after their last pixel.
template <class Predict>
void add_predictions(std::span<const std::uint8_t> filtered, const std::uint8_t* above, std::uint8_t* row,
                     std::size_t step, Predict predict) {
  WidePixel left{}, corner{};
  for (std::size_t at = 0; at < filtered.size(); at += step) {
    const WidePixel up = widened(above + at);
    left = (widened(&filtered[at]) + predict(left, up, corner)) & 0xff;
    corner = up;
    const auto pixel = __builtin_convertvector(left, PixelBytes);
    std::memcpy(row + at, &pixel, sizeof pixel);
  }
}

void unfilter(int filter, std::span<const std::uint8_t> filtered, const std::uint8_t* above, std::uint8_t* row,
              std::size_t step) {
  switch (filter) {
    case PNG_FILTER_VALUE_NONE:
      std::ranges::copy(filtered, row);
      break;
    case PNG_FILTER_VALUE_SUB:
      add_predictions(filtered, above, row, step, [](auto left, auto, auto) { return left; });
      break;
    case PNG_FILTER_VALUE_UP:
      std::transform(filtered.begin(), filtered.end(), above, row, std::plus<std::uint8_t>{});
      break;
    case PNG_FILTER_VALUE_AVG:
      add_predictions(filtered, above, row, step, [](auto left, auto up, auto) { return (left + up) >> 1; });
      break;
    case PNG_FILTER_VALUE_PAETH:
      add_predictions(filtered, above, row, step,
                      [](auto left, auto up, auto corner) { return paeth(left, up, corner); });
      break;
    default:
      throw damaged_png("a row has an unknown filter");
  }
}

}  // namespace

PngRows::PngRows(ByteSource& file, std::uint64_t offset) : file_(file), offset_(offset) {
  isal_inflate_init(&stream_);
  stream_.crc_flag = ISAL_ZLIB;
}

void PngRows::read(const Pixels& band) {
  const std::size_t row_bytes = band.row_bytes();
  for (auto* row : {&row_, &row_above_}) row->resize(row_bytes + sizeof(PixelBytes));
  const auto strip_rows = static_cast<std::int64_t>(usual_chunk_bytes / row_bytes + 1);
  const auto strip_from = [&](std::int64_t y) {
    return intersection(band.region, {band.region.x, y, band.region.z, band.region.width, strip_rows, 1});
  };
  inflate_rows(strip_from(band.region.y).height, row_bytes);
  for (auto y = band.region.y; y < band.region.bottom(); y += strip_rows) {
    inflated_.swap(filtered_);
    const Region next = strip_from(y + strip_rows);
    parallel_for(next.empty() ? 1 : 2, [&](std::size_t job) {
      job == 0 && !next.empty() ? inflate_rows(next.height, row_bytes) : unfilter_rows(band.part(strip_from(y)));
    });
  }
}

void PngRows::inflate_rows(std::size_t count, std::size_t row_bytes) {
  const std::size_t size = count * (1 + row_bytes);
  inflated_.resize(std::max(inflated_.size(), size + sizeof(PixelBytes)));
  if (inflate(std::span{inflated_}.first(size)) < size) throw damaged_png("it has too few rows");
}

void PngRows::unfilter_rows(const Pixels& strip) {
  const std::size_t size = strip.row_bytes();
  const std::uint8_t* from = filtered_.data();
  for (auto y = strip.region.y; y < strip.region.bottom(); ++y, from += 1 + size) {
    unfilter(*from, {from + 1, size}, row_above_.data(), row_.data(), strip.format.pixel_bytes());
    std::memcpy(strip.row(y), row_.data(), size);
    if (std::endian::native == std::endian::little) swap_bytes({strip.row(y), size}, size_of(strip.format.type));
    row_.swap(row_above_);
  }
}

void PngRows::finish() {
  // Surplus data is harmless, and is not worth decoding for the sake of a checksum.
  std::array<std::uint8_t, 1> surplus{};
  inflate(surplus);
}

std::size_t PngRows::inflate(std::span<std::uint8_t> bytes) {
  stream_.next_out = bytes.data();
  stream_.avail_out = bytes.size();
  while (true) {
    if (isal_inflate(&stream_) != ISAL_DECOMP_OK) throw damaged_png("its pixels cannot be decompressed");
    if (stream_.avail_out == 0 || stream_.block_state == ISAL_BLOCK_FINISH) return bytes.size() - stream_.avail_out;
    if (stream_.avail_in == 0) refill();
  }
}

void PngRows::refill() {
  std::array<std::uint8_t, 8> fields{};
  if (left_in_chunk_ == 0) {
    file_.read(offset_, std::as_writable_bytes(std::span{fields}));
    if (!text_of(std::as_bytes(std::span{fields})).ends_with("IDAT")) throw damaged_png("its pixels end early");
    offset_ += fields.size();
    left_in_chunk_ = png_get_uint_32(fields.data());
    chunk_checksum_ = crc32_gzip_refl(0, &fields[4], 4);
  }

  // The four bytes that follow are the chunk's checksum, if this is the last of it.
  const std::uint32_t count = std::min(left_in_chunk_, 1U << 18);
  compressed_.resize(count + 4);
  file_.read(offset_, std::as_writable_bytes(std::span{compressed_}));
  chunk_checksum_ = crc32_gzip_refl(chunk_checksum_, compressed_.data(), count);
  left_in_chunk_ -= count;
  offset_ += left_in_chunk_ == 0 ? count + 4 : count;
  if (left_in_chunk_ == 0 && chunk_checksum_ != png_get_uint_32(&compressed_[count]))
    throw damaged_png("a checksum is wrong");
  stream_.next_in = compressed_.data();
  stream_.avail_in = count;
}

}  // namespace kiln::io
