#include "ops/io/file.hpp"
#include "ops/io/icc.hpp"
#include "ops/io/tiff/description.hpp"
#include "ops/io/tiff/handle.hpp"
#include "ops/io/tiff/tiff.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>

namespace kiln::io {
namespace {

constexpr std::uint32_t tile_side = 256;

int compression_code(const Params& save) {
  static const std::map<std::string, int> codes{
      {"none", COMPRESSION_NONE}, {"deflate", COMPRESSION_ADOBE_DEFLATE}, {"lzw", COMPRESSION_LZW},
      {"zstd", COMPRESSION_ZSTD}, {"packbits", COMPRESSION_PACKBITS},     {"jpeg", COMPRESSION_JPEG}};
  return codes.at(save.text("compression"));
}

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
  const double worst_growth = compression_code(request.params) == COMPRESSION_LZW ? 1.5 : 1.02;
  return bytes * worst_growth >= 0x1p32 ? "w8" : "w";
}

void set_sample_tags(TiffHandle& tiff, const Format& format) {
  using enum SampleType;
  const bool is_signed = format.type == i8 || format.type == i16 || format.type == i32;
  const int integer_format = is_signed ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  const bool rgb = !format.is_data() && format.colours == 3;
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, format.channels());
  tiff.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(format.type)));
  tiff.set(TIFFTAG_SAMPLEFORMAT, is_integer(format.type) ? integer_format : SAMPLEFORMAT_IEEEFP);
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_PHOTOMETRIC, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);

  std::vector<std::uint16_t> extras(format.channels() - (rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
  if (format.has_alpha()) extras[0] = format.alpha == Alpha::straight ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_ASSOCALPHA;
  if (!extras.empty()) tiff.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
}

void set_compression_tags(TiffHandle& tiff, const Format& format, const Params& save) {
  const int code = compression_code(save);
  tiff.set(TIFFTAG_COMPRESSION, code);
  // libtiff's defaults take several times as long, for files that are a little smaller.
  if (code == COMPRESSION_ADOBE_DEFLATE) tiff.set(TIFFTAG_ZIPQUALITY, 3);
  if (code == COMPRESSION_ZSTD) tiff.set(TIFFTAG_ZSTD_LEVEL, 3);
  if (code == COMPRESSION_JPEG) {
    const auto quality = static_cast<int>(save.integer("quality"));
    tiff.set(TIFFTAG_JPEGQUALITY, quality);
    if (quality <= 90 && !format.is_data() && format.channels() == 3) {
      tiff.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
      tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
  } else if (code != COMPRESSION_NONE && code != COMPRESSION_PACKBITS && is_integer(format.type)) {
    // The predictor for floats is left out because many readers lack it.
    tiff.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  }
}

/// Empty when none is needed. Some colour gets one only because it would be read back as data without.
std::vector<std::byte> tiff_profile(const ImageInfo& image) {
  using enum SampleType;
  const Format& format = image.format;
  const bool usual_type = format.type == u8 || format.type == u16 || !is_integer(format.type);
  const bool like_data = !usual_type || (format.channels() == 1 && (format.type == u16 || image.bounds.depth > 1));
  return needs_profile(format) || (like_data && !format.is_data()) ? profile_of(format) : std::vector<std::byte>{};
}

/// Gathers the rows of a page into strips or tiles.
class TiffPageWriter {
public:
  TiffPageWriter(TiffHandle& tiff, const ImageInfo& image, bool tiled)
      : tiff_(tiff),
        pixel_bytes_(image.format.pixel_bytes()),
        row_bytes_(pixel_bytes_ * image.bounds.width),
        height_(image.bounds.height),
        tiled_(tiled) {
    tiff.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(image.bounds.width));
    tiff.set(TIFFTAG_IMAGELENGTH, height_);
    if (tiled) {
      tiff.set(TIFFTAG_TILEWIDTH, tile_side);
      tiff.set(TIFFTAG_TILELENGTH, tile_side);
    } else {
      // JPEG needs a multiple of 16 rows.
      constexpr std::size_t strip_bytes = 1 << 18;
      block_height_ = std::min<std::size_t>(height_, (strip_bytes / row_bytes_ / 16 + 1) * 16);
      tiff.set(TIFFTAG_ROWSPERSTRIP, block_height_);
    }
  }

  /// Returns whether the page is now complete.
  bool add_row(const std::byte* row) {
    block_.insert(block_.end(), row, row + row_bytes_);
    ++rows_done_;
    if (rows_done_ % block_height_ == 0 || rows_done_ == height_) {
      if (tiled_) {
        write_tiles();
      } else {
        tiff_.check(TIFFWriteEncodedStrip(tiff_, chunks_done_++, block_.data(), std::ssize(block_)) >= 0);
      }
      block_.clear();
    }
    if (rows_done_ == height_) tiff_.check(TIFFWriteDirectory(tiff_) != 0);
    return rows_done_ == height_;
  }

private:
  /// Past the image's edge, tiles repeat its last pixels, which lossy compression then does not darken.
  void write_tiles() {
    const std::size_t tile_row_bytes = tile_side * pixel_bytes_, rows = block_.size() / row_bytes_;
    std::vector<std::byte> tile(tile_side * tile_row_bytes);
    for (std::size_t start = 0; start < row_bytes_; start += tile_row_bytes) {
      const auto inside = std::min(tile_row_bytes, row_bytes_ - start);
      for (std::size_t y = 0; y < tile_side; ++y) {
        auto* to = &tile[y * tile_row_bytes];
        std::memcpy(to, &block_[std::min(y, rows - 1) * row_bytes_ + start], inside);
        for (auto i = inside; i < tile_row_bytes; ++i) to[i] = to[i - pixel_bytes_];
      }
      tiff_.check(TIFFWriteEncodedTile(tiff_, chunks_done_++, tile.data(), std::ssize(tile)) >= 0);
    }
  }

  TiffHandle& tiff_;
  std::size_t pixel_bytes_, row_bytes_;
  std::uint32_t height_, block_height_ = tile_side, rows_done_ = 0, chunks_done_ = 0;
  bool tiled_;
  std::vector<std::byte> block_;
};

/// Writes a page per slice, or a tiled page per level. libtiff takes one page at a time, so the smaller levels wait in
/// a scratch file until the largest is complete.
class TiffWriter final : public Writer {
public:
  explicit TiffWriter(const SaveRequest& request)
      : request_(request),
        tiff_(std::in_place, request.path, writing_mode(request)),
        icc_(tiff_profile(request.levels.front())) {
    const ImageInfo& image = request.levels.front();
    if (request.levels.size() == 1) return;
    if (image.bounds.depth > 1) {
      throw Error(
          "TIFF cannot hold the mip chain of a volume; put {level} in the name for a file per level, or save as .ktx2 "
          "or .dds");
    }
    if (is_ome()) throw Error("a pyramid is written as plain TIFF only; leave .ome out of the name");
    scratch_.emplace(scratch_name_.emplace(request.target).path(), File::Mode::write);
  }

  void write(std::size_t level, const ConstPixels& band) override {
    for (auto z = band.region.z; z < band.region.back(); ++z) {
      for (auto y = band.region.y; y < band.region.bottom(); ++y) {
        if (level == 0) {
          add_row(0, band.row(y, z));
        } else {
          scratch_->write(scratch_offset(level, y - request_.levels[level].bounds.y),
                          {band.row(y, z), band.row_bytes()});
        }
      }
    }
  }

  void finish() override {
    for (std::size_t level = 1; level < request_.levels.size(); ++level) {
      const ImageInfo& image = request_.levels[level];
      std::vector<std::byte> row(image.bounds.width * image.format.pixel_bytes());
      for (std::int64_t y = 0; y < image.bounds.height; ++y) {
        scratch_->read(scratch_offset(level, y), row);
        add_row(level, row.data());
      }
    }
    scratch_.reset();
    scratch_name_.reset();
    tiff_.reset();
  }

private:
  bool is_ome() const { return boost::iends_with(request_.target.stem().string(), ".ome"); }

  std::uint64_t scratch_offset(std::size_t level, std::int64_t row) const {
    std::int64_t pixels = row * request_.levels[level].bounds.width;
    for (std::size_t larger = 1; larger < level; ++larger) pixels += request_.levels[larger].bounds.pixels();
    return pixels * request_.levels[level].format.pixel_bytes();
  }

  void add_row(std::size_t level, const std::byte* row) {
    if (!page_) start_page(level);
    if (page_->add_row(row)) page_.reset();
  }

  void start_page(std::size_t level) {
    const ImageInfo& image = request_.levels[level];
    set_sample_tags(*tiff_, image.format);
    set_compression_tags(*tiff_, image.format, request_.params);
    page_.emplace(*tiff_, image, request_.levels.size() > 1);
    set_resolution(image.metadata);
    if (!icc_.empty()) tiff_->set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(icc_.size()), icc_.data());
    if (level > 0) tiff_->set(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    if (pages_started_++ == 0) describe(image);
  }

  void set_resolution(const Metadata& metadata) {
    if (!metadata.resolution && !metadata.spacing) return;
    const auto& spacing = metadata.spacing;
    tiff_->set(TIFFTAG_RESOLUTIONUNIT, spacing ? RESUNIT_NONE : RESUNIT_INCH);
    tiff_->set(TIFFTAG_XRESOLUTION, spacing ? 1 / (*spacing)[0] : (*metadata.resolution)[0]);
    tiff_->set(TIFFTAG_YRESOLUTION, spacing ? 1 / (*spacing)[1] : (*metadata.resolution)[1]);
  }

  void describe(const ImageInfo& image) {
    if (is_ome()) {
      tiff_->set(TIFFTAG_IMAGEDESCRIPTION, ome_description(image).c_str());
    } else if (image.bounds.depth > 1 || image.metadata.spacing) {
      tiff_->set(TIFFTAG_IMAGEDESCRIPTION, imagej_description(image).c_str());
    }
    if (const auto& xmp = image.metadata.xmp)
      tiff_->set(TIFFTAG_XMLPACKET, static_cast<std::uint32_t>(xmp->size()), xmp->data());
  }

  SaveRequest request_;
  std::optional<TiffHandle> tiff_;
  std::vector<std::byte> icc_;
  std::optional<TiffPageWriter> page_;
  std::int64_t pages_started_ = 0;
  std::optional<PendingFile> scratch_name_;
  std::optional<File> scratch_;
};

}  // namespace

std::unique_ptr<Writer> create_tiff(const SaveRequest& request) { return std::make_unique<TiffWriter>(request); }

}  // namespace kiln::io
