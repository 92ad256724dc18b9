#include "ops/io/exif.hpp"
#include "ops/io/file.hpp"
#include "ops/io/icc.hpp"
#include "ops/io/jpeg/jpeg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

/// libjpeg's state for writing a file.
class JpegEncoder : public jpeg_compress_struct {
public:
  explicit JpegEncoder(const std::filesystem::path& path) : jpeg_compress_struct{}, file_(path, File::Mode::write) {
    err = throwing_errors(errors_);
    jpeg_create_compress(this);
    dest = &destination_;
  }
  ~JpegEncoder() { jpeg_destroy_compress(this); }
  JpegEncoder(const JpegEncoder&) = delete;
  JpegEncoder& operator=(const JpegEncoder&) = delete;

private:
  static void rewind(j_compress_ptr codec) {
    auto& self = *static_cast<JpegEncoder*>(codec);
    self.destination_.next_output_byte = self.buffer_.data();
    self.destination_.free_in_buffer = self.buffer_.size();
  }

  static boolean drain(j_compress_ptr codec) {
    auto& self = *static_cast<JpegEncoder*>(codec);
    self.file_.append(std::as_bytes(std::span{self.buffer_}));
    rewind(codec);
    return TRUE;
  }

  static void close(j_compress_ptr codec) {
    auto& self = *static_cast<JpegEncoder*>(codec);
    self.file_.append(std::as_bytes(std::span{self.buffer_.data(), self.destination_.next_output_byte}));
    self.file_.close();
  }

  File file_;
  std::vector<JOCTET> buffer_ = std::vector<JOCTET>(jpeg_buffer_bytes);
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{
      .init_destination = rewind, .empty_output_buffer = drain, .term_destination = close};
};

class JpegWriter final : public Writer {
public:
  explicit JpegWriter(const SaveRequest& request) : jpeg_(request.path), warn_(request.warn) {
    const ImageInfo& image = request.levels.front();
    configure(image, request.params);
    jpeg_start_compress(&jpeg_, TRUE);
    if (image.metadata.exif) write_app1("EXIF", exif_signature, *image.metadata.exif);
    if (image.metadata.xmp) write_app1("XMP", jpeg_xmp_signature, *image.metadata.xmp);
    if (needs_profile(image.format)) {
      const auto icc = profile_of(image.format);
      jpeg_write_icc_profile(&jpeg_, reinterpret_cast<const JOCTET*>(icc.data()), icc.size());
    }
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      // libjpeg only reads the row, though it does not say so.
      auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(band.row(y, band.region.z)));
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
  }

  void finish() override { jpeg_finish_compress(&jpeg_); }

private:
  void configure(const ImageInfo& image, const Params& save) {
    const auto quality = static_cast<int>(save.integer("quality"));
    jpeg_.image_width = image.bounds.width;
    jpeg_.image_height = image.bounds.height;
    jpeg_.input_components = image.format.colours;
    jpeg_.in_color_space = image.format.colours == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, quality, TRUE);
    jpeg_.optimize_coding = static_cast<boolean>(save.boolean("optimize"));
    jpeg_.smoothing_factor = static_cast<int>(save.integer("smoothing"));
    if (save.boolean("progressive")) jpeg_simple_progression(&jpeg_);
    // At the highest qualities, halving the resolution of chroma would be the largest loss.
    if (quality > 90) jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;
    if (const auto& resolution = image.metadata.resolution) {
      const auto density = [](double per_inch) {
        return static_cast<UINT16>(std::clamp(std::round(per_inch), 1.0, 65535.0));
      };
      jpeg_.density_unit = 1;
      jpeg_.X_density = density((*resolution)[0]);
      jpeg_.Y_density = density((*resolution)[1]);
    }
  }

  void write_app1(std::string_view name, std::string_view signature, std::span<const std::byte> contents) {
    constexpr std::size_t largest_marker = 65533;
    const auto marker = std::string{signature}.append(text_of(contents));
    if (marker.size() > largest_marker) {
      warn_(fmt::format("the {} metadata is too large for JPEG, and is left out", name));
      return;
    }
    jpeg_write_marker(&jpeg_, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()), marker.size());
  }

  JpegEncoder jpeg_;
  Warn warn_;
};

}  // namespace

std::unique_ptr<Writer> create_jpeg(const SaveRequest& request) { return std::make_unique<JpegWriter>(request); }

}  // namespace kiln::io
