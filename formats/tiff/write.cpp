#include "formats/tiff/arrangement.hpp"
#include "formats/tiff/page_tags.hpp"
#include "formats/tiff/tiff.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cstring>

namespace kiln::io {
namespace {

constexpr std::uint32_t tile_side = 256;

/// The mode for BigTIFF if the file could pass 4 GB, which must be decided before anything is compressed.
const char* writing_mode(const SaveRequest& request) {
  const auto margin = request.levels.size() > 1 ? tile_side : 0;
  double bytes = 0;
  for (const ImageInfo& level : request.levels) {
    const Region& bounds = level.bounds;
    const double tags = 4096.0 + level.format.colour_space().icc.size();
    bytes +=
        (static_cast<double>(bounds.width + margin) * (bounds.height + margin) * level.format.pixel_bytes() + tags) *
        bounds.depth;
  }
  const double worst_growth = tiff_compression(request.params) == COMPRESSION_LZW ? 1.5 : 1.02;
  return bytes * worst_growth >= 0x1p32 ? "w8" : "w";
}

/// Gathers the rows of a page into strips or tiles.
class TiffChunker {
public:
  /// Takes each strip or tile in turn, and may change its bytes.
  using Sink = std::function<void(std::span<std::byte> chunk)>;

  TiffChunker(const ImageInfo& image, bool tiled, Sink sink)
      : sink_(std::move(sink)),
        pixel_bytes_(image.format.pixel_bytes()),
        row_bytes_(pixel_bytes_ * image.bounds.width),
        height_(image.bounds.height),
        tiled_(tiled) {
    // JPEG needs a multiple of 16 rows.
    constexpr std::size_t strip_bytes = 1 << 18;
    if (!tiled) block_height_ = std::min<std::size_t>(height_, (strip_bytes / row_bytes_ / 16 + 1) * 16);
  }

  void set_size_tags(TiffHandle& tiff) const {
    tiff.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(row_bytes_ / pixel_bytes_));
    tiff.set(TIFFTAG_IMAGELENGTH, height_);
    if (tiled_) tiff.set(TIFFTAG_TILEWIDTH, tile_side);
    tiff.set(tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, block_height_);
  }

  /// Returns whether the page is now complete.
  bool add_row(const std::byte* row) {
    block_.insert(block_.end(), row, row + row_bytes_);
    ++rows_done_;
    if (rows_done_ % block_height_ == 0 || rows_done_ == height_) {
      if (tiled_) {
        pass_on_tiles();
      } else {
        sink_(block_);
      }
      block_.clear();
    }
    return rows_done_ == height_;
  }

private:
  /// Past the image's edge, tiles repeat its last pixels, which lossy compression then does not darken.
  void pass_on_tiles() {
    const std::size_t tile_row_bytes = tile_side * pixel_bytes_, rows = block_.size() / row_bytes_;
    std::vector<std::byte> tile(tile_side * tile_row_bytes);
    for (std::size_t start = 0; start < row_bytes_; start += tile_row_bytes) {
      const auto inside = std::min(tile_row_bytes, row_bytes_ - start);
      for (std::size_t y = 0; y < tile_side; ++y) {
        auto* to = &tile[y * tile_row_bytes];
        std::memcpy(to, &block_[std::min(y, rows - 1) * row_bytes_ + start], inside);
        for (auto i = inside; i < tile_row_bytes; ++i) to[i] = to[i - pixel_bytes_];
      }
      sink_(tile);
    }
  }

  Sink sink_;
  std::size_t pixel_bytes_, row_bytes_;
  std::uint32_t height_, block_height_ = tile_side, rows_done_ = 0;
  bool tiled_;
  std::vector<std::byte> block_;
};

/// Writes a page for each slice of each level, in tiles if there are several levels. libtiff takes one page at a time,
/// so the smaller levels wait in a scratch file until the largest is complete.
///
/// Readers of ImageJ's stacks expect uncompressed planes to follow one another, where libtiff would put a directory
/// after each. So it is given only the first of them, and the others get their directories at the end.
class TiffWriter final : public Writer {
public:
  explicit TiffWriter(const SaveRequest& request)
      : request_(request),
        tiff_(std::in_place, request.sink, writing_mode(request)),
        depth_(request.levels.front().bounds.depth),
        tiled_(request.levels.size() > 1) {
    if (request.levels.back().bounds.depth != depth_) {
      throw Error(
          "TIFF cannot hold the mip chain of a volume; put {level} in the name for a file per level, or save as .ktx2 "
          "or .dds");
    }
    if (depth_ > 1 && tiff_compression(request.params) == COMPRESSION_NONE) arrangement_.plane_bytes = 0;
    const auto description = stack_description(request, joins_planes() && !tiled_);
    arrangement_.first_page = first_page_fields(request, description);
    arrangement_.nests_levels = tiled_ && !description.empty();
    if (tiled_) scratch_ = scratch_file(request.target);
  }

  void write(std::size_t level, const ConstPixels& band) override {
    const Region& bounds = request_.levels[level].bounds;
    for (auto z = band.region.z; z < band.region.back(); ++z) {
      for (auto y = band.region.y; y < band.region.bottom(); ++y) {
        if (level == 0) {
          add_row(0, band.row(y, z));
        } else {
          scratch_->write(scratch_offset(level, (z - bounds.z) * bounds.height + y - bounds.y),
                          {band.row(y, z), band.row_bytes()});
        }
      }
    }
  }

  void finish() override {
    for (std::size_t level = 1; level < request_.levels.size(); ++level) {
      const ImageInfo& image = request_.levels[level];
      std::vector<std::byte> row(image.bounds.width * image.format.pixel_bytes());
      for (std::int64_t y = 0; y < image.bounds.height * depth_; ++y) {
        throw_if_cancelled();
        scratch_->read(scratch_offset(level, y), row);
        add_row(level, row.data());
      }
    }
    scratch_.reset();
    tiff_.reset();
    rearrange_tiff(request_, arrangement_);
  }

private:
  /// Whether the planes follow one another, so that libtiff is given only the first.
  bool joins_planes() const { return arrangement_.plane_bytes.has_value(); }

  std::uint64_t scratch_offset(std::size_t level, std::int64_t row) const {
    std::int64_t pixels = row * request_.levels[level].bounds.width;
    for (std::size_t larger = 1; larger < level; ++larger) pixels += request_.levels[larger].bounds.pixels();
    return pixels * request_.levels[level].format.pixel_bytes();
  }

  void add_row(std::size_t level, const std::byte* row) {
    if (!page_) start_page(level);
    if (!page_->add_row(row)) return;
    page_.reset();
    ++pages_done_;
    if (!joins_planes() || pages_done_ >= depth_) tiff_->check(TIFFWriteDirectory(*tiff_) != 0);
  }

  void start_page(std::size_t level) {
    const ImageInfo& image = request_.levels[level];
    if (joins_planes() && level == 0 && pages_done_ > 0) {
      page_.emplace(image, tiled_, [this](std::span<std::byte> chunk) { request_.sink->append(chunk); });
      return;
    }
    page_.emplace(image, tiled_, [this, number = std::uint32_t{0}](std::span<std::byte> chunk) mutable {
      const auto encode = tiled_ ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
      tiff_->check(encode(*tiff_, number++, chunk.data(), std::ssize(chunk)) >= 0);
      if (joins_planes() && pages_done_ == 0) *arrangement_.plane_bytes += chunk.size();
    });
    set_page_tags(*tiff_, image, request_);
    page_->set_size_tags(*tiff_);
    if (level > 0) tiff_->set(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
  }

  SaveRequest request_;
  std::optional<TiffHandle> tiff_;
  std::int64_t depth_, pages_done_ = 0;
  bool tiled_;
  TiffArrangement arrangement_;
  std::optional<TiffChunker> page_;
  std::shared_ptr<ByteSink> scratch_;
};

}  // namespace

std::unique_ptr<Writer> create_tiff(const SaveRequest& request) { return std::make_unique<TiffWriter>(request); }

}  // namespace kiln::io
