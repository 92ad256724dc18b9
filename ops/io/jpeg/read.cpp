#include "ops/io/exif.hpp"
#include "ops/io/file.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/icc.hpp"
#include "ops/io/jpeg/jpeg.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace kiln::io {
namespace {

/// libjpeg's state for reading a file.
class JpegDecoder : public jpeg_decompress_struct {
public:
  explicit JpegDecoder(const std::filesystem::path& path) : jpeg_decompress_struct{}, file_(path) {
    err = throwing_errors(errors_);
    jpeg_create_decompress(this);
    src = &source_;
    progress = &monitor_;
  }
  ~JpegDecoder() { jpeg_destroy_decompress(this); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  std::uint64_t file_size() const { return file_.size(); }

private:
  static boolean refill(j_decompress_ptr codec) {
    auto& self = *static_cast<JpegDecoder*>(codec);
    const auto count = self.file_.read_some(self.offset_, std::as_writable_bytes(std::span{self.buffer_}));
    if (count == 0) throw Error("the JPEG file is truncated");
    self.offset_ += count;
    self.source_.next_input_byte = self.buffer_.data();
    self.source_.bytes_in_buffer = count;
    return TRUE;
  }

  static void skip(j_decompress_ptr codec, long count) {
    auto& self = *static_cast<JpegDecoder*>(codec);
    const auto wanted = static_cast<std::size_t>(std::max(count, 0L));
    const auto buffered = std::min(wanted, self.source_.bytes_in_buffer);
    self.source_.next_input_byte += buffered;
    self.source_.bytes_in_buffer -= buffered;
    self.offset_ += wanted - buffered;
  }

  /// Each scan is a pass over the whole image, however few bytes it has. Encoders write about ten.
  static void limit_scans(j_common_ptr codec) {
    constexpr int most = 500;
    if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > most) {
      throw Error(fmt::format("the JPEG file has more than {} scans", most));
    }
  }

  File file_;
  std::uint64_t offset_ = 0;
  std::vector<JOCTET> buffer_ = std::vector<JOCTET>(jpeg_buffer_bytes);
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr monitor_{.progress_monitor = limit_scans};
  jpeg_source_mgr source_{.init_source = [](j_decompress_ptr) {},
                          .fill_input_buffer = refill,
                          .skip_input_data = skip,
                          .resync_to_restart = jpeg_resync_to_restart,
                          .term_source = [](j_decompress_ptr) {}};
};

std::vector<std::byte> embedded_profile(JpegDecoder& jpeg) {
  JOCTET* icc = nullptr;
  unsigned size = 0;
  jpeg_read_icc_profile(&jpeg, &icc, &size);
  const std::unique_ptr<JOCTET, decltype(&std::free)> owner{icc, &std::free};
  const auto bytes = std::as_bytes(std::span{icc, size});
  return {bytes.begin(), bytes.end()};
}

Metadata jpeg_metadata(const JpegDecoder& jpeg) {
  Metadata metadata;
  for (const auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const auto bytes = std::as_bytes(std::span{marker->data, marker->data_length});
    if (!metadata.exif && text_of(bytes).starts_with(exif_signature)) {
      metadata.exif = shared_bytes(bytes.subspan(exif_signature.size()));
    }
    if (!metadata.xmp && text_of(bytes).starts_with(jpeg_xmp_signature)) {
      metadata.xmp = shared_bytes(bytes.subspan(jpeg_xmp_signature.size()));
    }
  }
  if (jpeg.density_unit != 0 && jpeg.X_density > 0 && jpeg.Y_density > 0) {
    const double per_inch = jpeg.density_unit == 2 ? 2.54 : 1;
    metadata.resolution = {jpeg.X_density * per_inch, jpeg.Y_density * per_inch};
  } else if (metadata.exif) {
    metadata.resolution = exif_resolution(*metadata.exif);
  }
  return metadata;
}

class JpegReader final : public Reader {
public:
  explicit JpegReader(const LoadRequest& request) : jpeg_(request.path) {
    expect_no_choice(request.params);
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(&jpeg_, TRUE);
    if (jpeg_.out_color_space == JCS_UNKNOWN)
      throw Error(fmt::format("JPEG with {} channels is not supported", jpeg_.num_components));

    info_.bounds = checked_bounds(jpeg_.image_width, jpeg_.image_height);
    info_.format = jpeg_.num_components == 1 ? Format::grey8() : Format::rgb8();
    info_.metadata = jpeg_metadata(jpeg_);
    // Huffman coding spends at least a bit on each block of 64 pixels; arithmetic coding can spend far less.
    const std::uint64_t most_pixels_per_byte = jpeg_.arith_code != 0 ? 1 << 20 : 8 * 64;
    if (info_.bounds.pixels() / most_pixels_per_byte > jpeg_.file_size()) {
      throw Error(fmt::format("the JPEG file is truncated: it is too short for {} pixels", to_string(info_.bounds)));
    }

    shrink_by(std::stoi(request.params.text("shrink")));

    const auto icc = embedded_profile(jpeg_);
    if (jpeg_.out_color_space == JCS_CMYK) {
      to_rgb_.emplace(icc, info_.format, request.warn);
    } else if (!icc.empty()) {
      info_.format.space = space_of_profile(icc, info_.format.colours, request.warn);
    }
  }

  const ImageInfo& info() const override { return info_; }

  void read(const Pixels& band) override {
    // Only now, since this decodes the whole of a progressive file.
    if (band.region.y == 0) jpeg_start_decompress(&jpeg_);
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      if (to_rgb_) {
        read_cmyk_row(band.row(y));
      } else {
        read_row(band.row(y));
      }
    }
    if (band.region.bottom() == info_.bounds.height) jpeg_finish_decompress(&jpeg_);
  }

private:
  /// libjpeg then takes each block back from its lowest frequencies only.
  void shrink_by(int divisor) {
    jpeg_.scale_num = 1;
    jpeg_.scale_denom = divisor;
    jpeg_calc_output_dimensions(&jpeg_);
    info_.bounds = checked_bounds(jpeg_.output_width, jpeg_.output_height);
    if (auto& resolution = info_.metadata.resolution) {
      for (double& per_inch : *resolution) per_inch /= divisor;
    }
  }

  void read_row(std::byte* row) {
    auto* samples = reinterpret_cast<JSAMPROW>(row);
    jpeg_read_scanlines(&jpeg_, &samples, 1);
  }

  void read_cmyk_row(std::byte* row) {
    inks_.resize(4 * info_.bounds.width);
    read_row(inks_.data());
    // Files with Adobe's marker, which is nearly all of them, store full ink as 0.
    if (jpeg_.saw_Adobe_marker != 0) {
      for (auto& ink : inks_) ink = ~ink;
    }
    (*to_rgb_)(inks_.data(), row, info_.bounds.width);
  }

  JpegDecoder jpeg_;
  ImageInfo info_;
  std::optional<CmykToRgb> to_rgb_;
  std::vector<std::byte> inks_;
};

}  // namespace

std::unique_ptr<Reader> open_jpeg(const LoadRequest& request) { return std::make_unique<JpegReader>(request); }

}  // namespace kiln::io
