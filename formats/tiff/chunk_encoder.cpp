#include "formats/tiff/chunk_encoder.hpp"

#include "formats/bilevel.hpp"
#include "formats/tiff/page_tags.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::io {
namespace {

/// Collects what is written to it until that is taken, and ignores where it was meant to go.
class CapturingSink final : public ByteSink {
public:
  std::uint64_t size() const override { return size_; }
  std::size_t read_some(std::uint64_t /*offset*/, std::span<std::byte> /*bytes*/) override { return 0; }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    captured.insert(captured.end(), bytes.begin(), bytes.end());
    size_ = std::max(size_, offset + bytes.size());
  }

  std::vector<std::byte> captured;

private:
  std::uint64_t size_ = 0;
};

/// Past the image's edge, a tile repeats its last pixels, which lossy compression then does not darken.
void pad_tile(Chunk& tile, ChunkSize size, std::size_t pixel_bytes) {
  if (tile.region.width == size.width && tile.region.height == size.height) return;
  const std::size_t row_bytes = size.width * pixel_bytes, inside = tile.region.width * pixel_bytes;
  std::vector<std::byte> padded(size.height * row_bytes);
  for (std::int64_t y = 0; y < size.height; ++y) {
    std::byte* row = &padded[y * row_bytes];
    std::memcpy(row, &tile.plain[std::min(y, tile.region.height - 1) * inside], inside);
    for (auto i = inside; i < row_bytes; ++i) row[i] = row[i - pixel_bytes];
  }
  tile.plain.swap(padded);
}

/// Turns rows of black and white bytes into bits.
void pack_chunk(Chunk& chunk, std::size_t width, bool white_is_zero) {
  std::vector<std::byte> packed;
  for (std::size_t first = 0; first < chunk.plain.size(); first += width)
    pack_row(std::span{chunk.plain}.subspan(first, width), 1, packed);
  if (white_is_zero) std::ranges::transform(packed, packed.begin(), [](std::byte bits) { return ~bits; });
  chunk.plain.assign(packed.begin(), packed.end());
}

/// Much fax software takes a page only as one strip. This allows that for A4 or letter at up to 400 pixels per inch.
ChunkSize fax_strips_of(const Region& page) {
  constexpr std::int64_t most_pixels = 1 << 24;
  return {page.width, std::clamp<std::int64_t>(most_pixels / page.width, 1, page.height)};
}

}  // namespace

TiffChunking::TiffChunking(const SaveRequest& request) : is_tiled_(request.levels.size() > 1) {
  constexpr std::int64_t tile_side = 256, jpeg_block_rows = 16;
  const ImageInfo& image = request.levels.front();
  const ChunkSize strip = is_fax(request.params) ? fax_strips_of(image.bounds) : strips_of(image, jpeg_block_rows);
  size_ = is_tiled_ ? ChunkSize{tile_side, tile_side} : strip;
}

void TiffChunking::set_tags(TiffHandle& tiff, const Region& page) const {
  tiff.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(page.width));
  tiff.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(page.height));
  if (is_tiled_) tiff.set(TIFFTAG_TILEWIDTH, static_cast<std::uint32_t>(size_.width));
  tiff.set(is_tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(size_.height));
}

std::uint32_t TiffChunking::number_of(const Region& chunk, const Region& page) const {
  const std::int64_t columns = (page.width + size_.width - 1) / size_.width;
  return (chunk.y - page.y) / size_.height * columns + (chunk.x - page.x) / size_.width;
}

/// A page like one of the file's, in a BigTIFF of its own.
struct TiffChunkEncoder::Page {
  Page(const SaveRequest& request, std::size_t level, std::int64_t z) : level(level), z(z), tiff(sink, "w8") {
    set_coding_tags(tiff, request.levels[level], request.params);
    TiffChunking{request}.set_tags(tiff, request.levels[level].bounds);
  }

  std::size_t level;
  std::int64_t z;
  std::shared_ptr<CapturingSink> capture = std::make_shared<CapturingSink>();
  std::shared_ptr<ByteSink> sink = capture;
  TiffHandle tiff;
};

void TiffChunkEncoder::operator()(Chunk& chunk) {
  const ImageInfo& image = request_->levels[chunk.level];
  if (chunking_.is_tiled()) pad_tile(chunk, chunking_.size(), image.format.pixel_bytes());
  if (is_bilevel(request_->params)) pack_chunk(chunk, chunking_.size().width, is_fax(request_->params));
  if (tiff_compression(request_->params) == COMPRESSION_NONE) return chunk.encoded.swap(chunk.plain);

  if (!page_ || page_->level != chunk.level || page_->z != chunk.region.z)
    page_ = std::make_shared<Page>(*request_, chunk.level, chunk.region.z);
  const auto encode = chunking_.is_tiled() ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
  page_->capture->captured.clear();
  page_->tiff.check(encode(page_->tiff, chunking_.number_of(chunk.region, image.bounds), chunk.plain.data(),
                           std::ssize(chunk.plain)) >= 0);
  chunk.encoded.swap(page_->capture->captured);
}

void set_codec_tags(TiffHandle& tiff, const ImageInfo& image, const Params& save) {
  if (tiff_compression(save) != COMPRESSION_JPEG) return;
  // JPEG's codec makes its tables when it gets its first pixel. They do not depend on the pixels.
  TiffHandle sample{memory_sink(), "w"};
  set_coding_tags(sample, image, save);
  for (const auto side : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH}) sample.set(side, 1U);
  std::vector<std::byte> pixel(image.format.pixel_bytes());
  sample.check(TIFFWriteEncodedStrip(sample, 0, pixel.data(), std::ssize(pixel)) >= 0);

  std::uint32_t size = 0;
  void* tables = nullptr;
  sample.check(TIFFGetField(sample, TIFFTAG_JPEGTABLES, &size, &tables) != 0);
  tiff.set(TIFFTAG_JPEGTABLES, size, tables);
  if (const auto range = sample.tag<float*>(TIFFTAG_REFERENCEBLACKWHITE)) tiff.set(TIFFTAG_REFERENCEBLACKWHITE, *range);
}

}  // namespace kiln::io
