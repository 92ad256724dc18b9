#include "formats/tiff/page.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

/// Strips that decode to more than this are read row by row.
constexpr std::size_t large_strip_bytes = 8 << 20;

std::uint16_t compression_of(const TiffHandle& tiff) {
  return tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION).value_or(COMPRESSION_NONE);
}

bool is_planar(const TiffHandle& tiff) {
  return tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
}

bool is_log_encoded(const TiffHandle& tiff) {
  return compression_of(tiff) == COMPRESSION_SGILOG || compression_of(tiff) == COMPRESSION_SGILOG24;
}

bool has_subsampled_chroma(const TiffHandle& tiff) {
  std::uint16_t across = 1, down = 1;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
  return across > 1 || down > 1;
}

template <class Word>
void spread_samples(const std::byte* from, std::byte* to, std::size_t count, std::size_t stride) {
  for (std::size_t i = 0; i < count; ++i) std::memcpy(to + i * stride, from + i * sizeof(Word), sizeof(Word));
}

/// For samples that are not 1, 2, 4 or 8 whole bytes.
template <class Word>
void unpack_samples(const std::byte* from, std::byte* to, std::size_t count, std::size_t stride,
                    const TiffLayout& layout) {
  const int bits = layout.bits;
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  const std::uint64_t sign = layout.sample_format == SAMPLEFORMAT_INT ? std::uint64_t{1} << (bits - 1) : 0;
  // Bits run from the most significant, except that libtiff gives 24-bit samples in the machine's order.
  const bool reversed = bits == 24 && std::endian::native == std::endian::little;
  std::uint64_t pool = 0;
  int pooled = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (; pooled < bits; pooled += 8) pool = pool << 8 | std::to_integer<std::uint64_t>(*from++);
    pooled -= bits;
    std::uint64_t value = pool >> pooled & mask;
    if (reversed) value = __builtin_bswap32(value) >> 8;
    const auto word = static_cast<Word>((value ^ sign) - sign);
    std::memcpy(to + i * stride, &word, sizeof word);
  }
}

template <class Word>
void place_samples(const std::byte* from, std::byte* to, std::size_t count, std::size_t stride,
                   const TiffLayout& layout) {
  if (layout.bits != 8 * sizeof(Word)) {
    unpack_samples<Word>(from, to, count, stride, layout);
  } else if (stride != sizeof(Word)) {
    spread_samples<Word>(from, to, count, stride);
  } else {
    std::memcpy(to, from, count * stride);
  }
}

}  // namespace

TiffLayout::TiffLayout(const TiffHandle& tiff)
    : width(tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH).value_or(0)),
      height(tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH).value_or(0)),
      samples(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL).value_or(1)),
      bits(tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE).value_or(1)),
      sample_format(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT).value_or(SAMPLEFORMAT_UINT)),
      photometric(tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC)
                      .value_or(samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB)) {
  if (sample_format == SAMPLEFORMAT_VOID) sample_format = SAMPLEFORMAT_UINT;
  if (photometric == PHOTOMETRIC_MASK || (photometric == PHOTOMETRIC_YCBCR && samples < 3))
    photometric = PHOTOMETRIC_MINISBLACK;
  // Inks other than CMYK are only amounts, like the one of a scan in black.
  const bool is_cmyk = samples >= 4 && tiff.tag<std::uint16_t>(TIFFTAG_INKSET) != INKSET_MULTIINK;
  if (photometric == PHOTOMETRIC_SEPARATED && !is_cmyk) photometric = PHOTOMETRIC_MINISWHITE;

  if (photometric == PHOTOMETRIC_YCBCR) {
    if (compression_of(tiff) == COMPRESSION_JPEG && samples == 3 && !is_planar(tiff)) {
      photometric = PHOTOMETRIC_RGB;
    } else if (compression_of(tiff) == COMPRESSION_OJPEG || has_subsampled_chroma(tiff)) {
      if (bits != 8 || samples != 3)
        throw Error("TIFF with subsampled YCbCr is read only with three samples of 8 bits");
      photometric = PHOTOMETRIC_RGB;
      converted = true;
    }
  }
  if (is_log_encoded(tiff)) {
    samples = photometric == PHOTOMETRIC_LOGL ? 1 : 3;
    bits = 32;
    sample_format = SAMPLEFORMAT_IEEEFP;
  }
}

SampleType TiffLayout::sample_type() const {
  using enum SampleType;
  if (sample_format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64)) {
    return bits == 16 ? f16 : (bits == 32 ? f32 : f64);
  }
  if (sample_format > SAMPLEFORMAT_INT || bits == 0 || bits > 32) {
    throw Error(
        fmt::format("TIFF with {}-bit samples in format {} is not supported; kiln reads integers of 1 to 32 bits "
                    "and floats of 16, 32 or 64",
                    bits, sample_format));
  }
  const bool is_signed = sample_format == SAMPLEFORMAT_INT;
  if (bits <= 8) return is_signed ? i8 : u8;
  if (bits <= 16) return is_signed ? i16 : u16;
  return is_signed ? i32 : u32;
}

TiffDecoder::TiffDecoder(TiffHandle& tiff, ByteSource& file, const TiffPlane& plane)
    : tiff_(tiff.go_to(plane.directory)),
      file_(file),
      plane_(plane),
      layout_(tiff),
      planar_(layout_.samples > 1 && is_planar(tiff)),
      sample_bytes_(size_of(layout_.sample_type())),
      pixel_bytes_(sample_bytes_ * layout_.samples),
      chunk_width_(layout_.width) {
  if (TIFFIsCODECConfigured(compression_of(tiff)) == 0) {
    throw Error(fmt::format("TIFF with compression number {} is not supported", compression_of(tiff)));
  }
  if (tiff.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1U)
    throw Error("TIFF with three-dimensional tiles is not supported");
  if (compression_of(tiff) == COMPRESSION_JPEG && layout_.photometric == PHOTOMETRIC_RGB)
    tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  if (is_log_encoded(tiff)) tiff.set(TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);

  if (TIFFIsTiled(tiff) != 0) {
    unit_ = Unit::tile;
    chunk_width_ = tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH).value_or(1);
    chunk_height_ = tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH).value_or(1);
  } else {
    chunk_height_ = std::min(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP).value_or(layout_.height), layout_.height);
  }
  chunk_row_bytes_ = (std::size_t{chunk_width_} * (planar_ ? 1 : layout_.samples) * layout_.bits + 7) / 8;
  check_extent();

  if (plane.following > 0) {
    unit_ = Unit::raw_rows;
  } else if (unit_ == Unit::strip && !planar_ && !layout_.converted &&
             pixel_bytes_ * layout_.width * chunk_height_ > large_strip_bytes) {
    unit_ = Unit::scanline;
    chunk_height_ = 1;
  }
}

void TiffDecoder::check_extent() const {
  const std::uint32_t chunks = unit_ == Unit::tile ? TIFFNumberOfTiles(tiff_) : TIFFNumberOfStrips(tiff_);
  const auto file_size = file_.size();
  double held = 0;
  for (std::uint32_t chunk = 0; chunk < chunks; ++chunk) {
    const auto offset = TIFFGetStrileOffset(tiff_, chunk), size = TIFFGetStrileByteCount(tiff_, chunk);
    if (offset == 0 || size == 0 || offset > file_size || size > file_size - offset) {
      throw Error(fmt::format("the TIFF file is truncated: it lacks {} {} of {}",
                              unit_ == Unit::tile ? "tile" : "strip", chunk + 1, chunks));
    }
    held += static_cast<double>(size);
  }
  // No codec does better than this on a blank page, except on a small one.
  const double best_ratio = compression_of(tiff_) == COMPRESSION_NONE ? 4 : 0x1p16;
  const double claimed = static_cast<double>(std::max(layout_.width, chunk_width_)) *
                         std::max(layout_.height, chunk_height_) * layout_.samples * layout_.bits / 8;
  if (claimed > large_strip_bytes && claimed > std::min<double>(held, file_size) * best_ratio) {
    throw Error(
        fmt::format("the TIFF header claims {}x{} pixels, more than the file holds", layout_.width, layout_.height));
  }
}

std::optional<std::array<std::int64_t, 2>> TiffDecoder::tile_size() const {
  const bool is_large_strip = unit_ != Unit::tile && pixel_bytes_ * layout_.width * chunk_height_ > large_strip_bytes;
  if (!seekable() || is_large_strip) return std::nullopt;
  return std::array<std::int64_t, 2>{column_step(), chunk_height_};
}

const std::byte* TiffDecoder::row(std::uint32_t x, std::uint32_t y, std::uint32_t width) {
  if (y < first_row_ || y >= first_row_ + rows_ || x < first_column_ || x + width > first_column_ + columns_) {
    const std::uint64_t step = column_step(), end = (x + width + step - 1) / step * step;
    first_column_ = x - x % step;
    columns_ = std::min<std::uint64_t>(end, layout_.width) - first_column_;
    first_row_ = y - y % chunk_height_;
    rows_ = std::min(chunk_height_, layout_.height - first_row_);
    block_.resize(pixel_bytes_ * columns_ * rows_);
    decode_block();
  }
  return &block_[(std::size_t{y - first_row_} * columns_ + x - first_column_) * pixel_bytes_];
}

void TiffDecoder::decode_block() {
  if (layout_.converted) {
    decode_converted();
  } else if (unit_ != Unit::tile && !planar_ && layout_.bits == 8 * sample_bytes_) {
    decode_chunk(0, 0, block_);
  } else {
    chunk_.resize(rows_ * chunk_row_bytes_);
    for (int sample = 0; sample < (planar_ ? layout_.samples : 1); ++sample) {
      for (std::uint64_t x = first_column_; x < first_column_ + columns_; x += chunk_width_) {
        decode_chunk(x, sample, chunk_);
        spread_chunk(x, sample);
      }
    }
  }
}

void TiffDecoder::decode_converted() {
  std::array<char, 1024> refusal{};
  TIFFRGBAImage image{};
  if (TIFFRGBAImageBegin(&image, tiff_, 1, refusal.data()) == 0)
    throw Error(fmt::format("cannot read TIFF: {}", refusal.data()));
  const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> owner{&image, &TIFFRGBAImageEnd};
  // Rows stay in the order that they are stored in: `load` turns the image.
  image.req_orientation = image.orientation;
  image.row_offset = static_cast<int>(first_row_);
  std::vector<std::uint32_t> pixels(std::size_t{layout_.width} * rows_);
  tiff_.check(TIFFRGBAImageGet(&image, pixels.data(), layout_.width, rows_) != 0);
  auto* to = block_.data();
  for (const auto pixel : pixels) {
    for (const auto sample : {TIFFGetR(pixel), TIFFGetG(pixel), TIFFGetB(pixel)})
      *to++ = static_cast<std::byte>(sample);
  }
}

void TiffDecoder::decode_chunk(std::uint32_t x, std::uint16_t sample, std::span<std::byte> into) {
  const auto size = std::ssize(into);
  switch (unit_) {
    case Unit::strip:
      tiff_.check(TIFFReadEncodedStrip(tiff_, TIFFComputeStrip(tiff_, first_row_, sample), into.data(), size) == size);
      break;
    case Unit::tile:
      tiff_.check(TIFFReadEncodedTile(tiff_, TIFFComputeTile(tiff_, x, first_row_, 0, sample), into.data(), size) ==
                  size);
      break;
    case Unit::scanline:
      // A codec cannot skip rows.
      if (next_scanline_ > first_row_) next_scanline_ = 0;
      for (; next_scanline_ <= first_row_; ++next_scanline_)
        tiff_.check(TIFFScanlineSize(tiff_) == size && TIFFReadScanline(tiff_, into.data(), next_scanline_, 0) == 1);
      break;
    case Unit::raw_rows: {
      const auto rows_before =
          (plane_.following * (planar_ ? layout_.samples : 1) + sample) * layout_.height + first_row_;
      file_.read(TIFFGetStrileOffset(tiff_, 0) + rows_before * chunk_row_bytes_, into);
      if (TIFFIsByteSwapped(tiff_) != 0) swap_bytes(into, layout_.bits / 8);
    }
  }
}

void TiffDecoder::spread_chunk(std::uint32_t x, std::uint16_t sample) {
  constexpr std::array by_size{place_samples<std::uint8_t>, place_samples<std::uint16_t>, place_samples<std::uint32_t>,
                               place_samples<std::uint64_t>};
  const auto place = by_size.at(std::countr_zero(sample_bytes_));
  const std::size_t columns = std::min(chunk_width_, layout_.width - x);
  for (std::size_t y = 0; y < rows_; ++y) {
    place(&chunk_[y * chunk_row_bytes_],
          &block_[(y * columns_ + x - first_column_) * pixel_bytes_ + sample * sample_bytes_],
          planar_ ? columns : columns * layout_.samples, planar_ ? pixel_bytes_ : sample_bytes_, layout_);
  }
}

}  // namespace kiln::io
