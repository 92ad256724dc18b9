#include "ops/io/exif.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/icc.hpp"
#include "ops/io/png/chunks.hpp"
#include "ops/io/png/png.hpp"
#include "ops/io/png/rows.hpp"
#include "ops/io/primaries.hpp"

#include <fmt/format.h>
#include <png.h>

#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

/// libpng's state for reading a file. Its errors are thrown through its C frames, which hold nothing to release.
class PngDecoder {
public:
  explicit PngDecoder(const File& file) : file_(file) {
    const auto fail = [](png_structp, png_const_charp message) {
      throw Error(fmt::format("the PNG file is damaged: {}", message));
    };
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {});
    if (png == nullptr) throw std::bad_alloc{};
    info = png_create_info_struct(png);
    png_set_read_fn(png, this, [](png_structp reading, png_bytep bytes, std::size_t size) {
      auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(reading));
      self.file_.read(self.offset_, {reinterpret_cast<std::byte*>(bytes), size});
      self.offset_ += size;
    });
  }
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  png_structp png = nullptr;
  png_infop info = nullptr;

private:
  const File& file_;
  std::uint64_t offset_ = 0;
};

/// A profile outranks the sRGB chunk, and that outranks gamma and chromaticities. Null when the file has none of them.
std::shared_ptr<const ColourSpace> declared_space(const PngDecoder& file, int colours, const Warn& warn) {
  png_charp name = nullptr;
  png_bytep icc = nullptr;
  png_uint_32 size = 0;
  int compression = 0;
  if (png_get_iCCP(file.png, file.info, &name, &compression, &icc, &size) != 0) {
    if (auto space = space_of_profile(std::as_bytes(std::span{icc, size}), colours, warn)) return space;
  }
  if (png_get_valid(file.png, file.info, PNG_INFO_sRGB | PNG_INFO_gAMA | PNG_INFO_cHRM) == 0) return nullptr;

  auto space = std::make_shared<ColourSpace>();
  if (png_get_valid(file.png, file.info, PNG_INFO_sRGB) != 0) return space;
  if (double encoding = 0; png_get_gAMA(file.png, file.info, &encoding) != 0) {
    space->curve = ToneCurve::power(static_cast<float>(1 / encoding));
    space->name = fmt::format("gamma {:.3g}", 1 / encoding);
  }
  std::array<double, 8> xy{};
  if (colours == 3 &&
      png_get_cHRM(file.png, file.info, xy.data(), &xy[1], &xy[2], &xy[3], &xy[4], &xy[5], &xy[6], &xy[7]) != 0) {
    space->to_xyz = matrix_of_chromaticities(xy);
    if (space->to_xyz != ColourSpace{}.to_xyz) space->name += " with its own primaries";
  }
  return space;
}

class PngReader final : public Reader {
public:
  explicit PngReader(const LoadRequest& request) : file_(request.path), decoder_(file_) {
    expect_no_choice(request.params);
    read_header();
    const PngContents contents = walk_png(file_);
    check_size(contents.compressed_bytes);
    const auto stored_row_bytes = png_get_rowbytes(decoder_.png, decoder_.info);
    const bool whole_samples = png_get_bit_depth(decoder_.png, decoder_.info) >= 8;
    expand_to_whole_samples();
    if (passes_ == 1 && whole_samples && stored_row_bytes == png_get_rowbytes(decoder_.png, decoder_.info)) {
      plain_rows_ = std::make_unique<PngRows>(file_, contents.pixels_offset);
    }

    info_.format.space = declared_space(decoder_, info_.format.colours, request.warn);
    if (!contents.exif.empty()) info_.metadata.exif = shared_bytes(contents.exif);
    if (!contents.xmp.empty()) info_.metadata.xmp = shared_bytes(contents.xmp);
    const double x = png_get_x_pixels_per_meter(decoder_.png, decoder_.info);
    const double y = png_get_y_pixels_per_meter(decoder_.png, decoder_.info);
    if (x > 0 && y > 0) info_.metadata.resolution = {x / inches_per_metre, y / inches_per_metre};
  }

  const ImageInfo& info() const override { return info_; }

  void read(const Pixels& band) override {
    if (plain_rows_) {
      plain_rows_->read(band);
      if (band.region.bottom() == info_.bounds.height) plain_rows_->finish();
    } else if (passes_ == 1) {
      read_rows(band);
    } else {
      read_interlaced(band);
    }
  }

private:
  void read_header() const {
    auto* png = decoder_.png;
    png_set_user_limits(png, Region::limit - 1, Region::limit - 1);
    // libpng refuses a longer chunk even if it is not read, and the XMP from some editors is longer than its default.
    png_set_chunk_malloc_max(png, std::max<png_alloc_size_t>(png_get_chunk_malloc_max(png), file_.size()));
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    constexpr png_byte unused_chunks[] = "tEXt\0zTXt\0iTXt\0eXIf\0sPLT";
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, unused_chunks, sizeof unused_chunks / 5);
    png_read_info(png, decoder_.info);
  }

  void check_size(std::uint64_t compressed_bytes) {
    info_.bounds = checked_bounds(png_get_image_width(decoder_.png, decoder_.info),
                                  png_get_image_height(decoder_.png, decoder_.info));
    constexpr std::uint64_t best_deflate_ratio = 1032;
    if (png_get_rowbytes(decoder_.png, decoder_.info) * info_.bounds.height / best_deflate_ratio > compressed_bytes) {
      throw Error(fmt::format("the PNG header claims {} pixels, more than the file holds", to_string(info_.bounds)));
    }
  }

  void expand_to_whole_samples() {
    auto* png = decoder_.png;
    png_set_expand(png);
    if (std::endian::native == std::endian::little) png_set_swap(png);
    passes_ = png_set_interlace_handling(png);
    png_read_update_info(png, decoder_.info);
    const int kind = png_get_color_type(png, decoder_.info);
    info_.format = {.colours = (kind & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1,
                    .alpha = (kind & PNG_COLOR_MASK_ALPHA) != 0 ? Alpha::straight : Alpha::none,
                    .light = Light::encoded,
                    .type = png_get_bit_depth(png, decoder_.info) == 16 ? SampleType::u16 : SampleType::u8};
  }

  void read_rows(const Pixels& rows) const {
    for (auto y = rows.region.y; y < rows.region.bottom(); ++y) {
      png_read_row(decoder_.png, reinterpret_cast<png_bytep>(rows.row(y)), nullptr);
    }
  }

  /// No row is complete before the last pass, so the whole image is held.
  void read_interlaced(const Pixels& band) {
    if (whole_.empty()) {
      whole_.resize(info_.bounds.pixels() * info_.format.pixel_bytes());
      for (int pass = 0; pass < passes_; ++pass) read_rows(Pixels::packed(whole_.data(), info_.bounds, info_.format));
    }
    std::memcpy(band.data, &whole_[band.region.y * band.row_bytes()], band.region.height * band.row_bytes());
  }

  File file_;
  PngDecoder decoder_;
  ImageInfo info_;
  std::unique_ptr<PngRows> plain_rows_;
  int passes_ = 1;
  std::vector<std::byte> whole_;
};

}  // namespace

std::unique_ptr<Reader> open_png(const LoadRequest& request) { return std::make_unique<PngReader>(request); }

}  // namespace kiln::io
