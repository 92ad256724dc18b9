#include "formats/jpeg/jpeg.hpp"
#include "formats/jpeg/markers.hpp"

#include <algorithm>

#include <kiln/engine/cancellation.hpp>

namespace kiln::io {
namespace {

/// libjpeg's state for writing a file.
class JpegEncoder : public jpeg_compress_struct {
public:
  explicit JpegEncoder(std::shared_ptr<ByteSink> file) : jpeg_compress_struct{}, file_(std::move(file)) {
    err = throwing_errors(errors_);
    jpeg_create_compress(this);
    dest = &destination_;
    progress = &monitor_;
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
    self.file_->append(std::as_bytes(std::span{self.buffer_}));
    rewind(codec);
    return TRUE;
  }

  static void drain_the_rest(j_compress_ptr codec) {
    auto& self = *static_cast<JpegEncoder*>(codec);
    self.file_->append(std::as_bytes(std::span{self.buffer_.data(), self.destination_.next_output_byte}));
  }

  std::shared_ptr<ByteSink> file_;
  std::vector<JOCTET> buffer_ = std::vector<JOCTET>(std::size_t{1} << 16);
  jpeg_error_mgr errors_{};
  /// A progressive file is encoded whole, in one call.
  jpeg_progress_mgr monitor_{.progress_monitor = [](j_common_ptr) { throw_if_cancelled(); }};
  jpeg_destination_mgr destination_{
      .init_destination = rewind, .empty_output_buffer = drain, .term_destination = drain_the_rest};
};

J_COLOR_SPACE colour_model_of(const ImageInfo& image) {
  if (image.format.colours == 1) return JCS_GRAYSCALE;
  if (image.format.colours == 3) return JCS_RGB;
  if (image.metadata.file.colour_model == ColourModel::cmyk) return JCS_CMYK;
  throw no_room_in_jpeg(image.format.colours);
}

class JpegWriter final : public Writer {
public:
  explicit JpegWriter(const SaveRequest& request) : jpeg_(request.sink) {
    const ImageInfo& image = request.levels.front();
    configure(image, request.params);
    jpeg_start_compress(&jpeg_, TRUE);
    write_jpeg_markers(jpeg_, image, request.warn);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      // libjpeg only reads the row, though it does not say so.
      auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(band.row(y, band.region.z)));
      if (jpeg_.in_color_space == JCS_CMYK) row = inverted({row, band.row_bytes()});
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
    jpeg_.in_color_space = colour_model_of(image);
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, quality, TRUE);
    jpeg_.optimize_coding = static_cast<boolean>(save.boolean("optimize"));
    jpeg_.smoothing_factor = static_cast<int>(save.integer("smoothing"));
    if (save.boolean("progressive")) jpeg_simple_progression(&jpeg_);
    // At the highest qualities, halving the resolution of chroma would be the largest loss. Data has no chroma.
    if (quality > 90 || image.format.is_data()) jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;
    set_jpeg_density(jpeg_, image.metadata);
  }

  /// Files with Adobe's marker store full ink as 0.
  JSAMPROW inverted(std::span<const JSAMPLE> inks) {
    inks_.resize(inks.size());
    std::ranges::transform(inks, inks_.begin(), std::bit_not<JSAMPLE>{});
    return inks_.data();
  }

  JpegEncoder jpeg_;
  std::vector<JSAMPLE> inks_;
};

}  // namespace

std::unique_ptr<Writer> create_jpeg(const SaveRequest& request) { return std::make_unique<JpegWriter>(request); }

}  // namespace kiln::io
