#include "formats/jpeg/encoder.hpp"

#include "formats/jpeg/markers.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

J_COLOR_SPACE colour_model_of(const ImageInfo& image) {
  if (image.format.colours == 1) return JCS_GRAYSCALE;
  if (image.format.colours == 3) return JCS_RGB;
  if (image.metadata.file.colour_model == ColourModel::cmyk) return JCS_CMYK;
  throw no_room_in_jpeg(image.format.colours);
}

}  // namespace

JpegEncoder::JpegEncoder(Output output) : jpeg_compress_struct{}, output_(std::move(output)) {
  constexpr std::size_t buffer_bytes = 1 << 16;
  buffer_.resize(buffer_bytes);
  err = throwing_errors(errors_);
  jpeg_create_compress(this);
  dest = &destination_;
  // A progressive file is encoded whole, in one call.
  monitor_.progress_monitor = [](j_common_ptr) { throw_if_cancelled(); };
  progress = &monitor_;
}

JpegEncoder::JpegEncoder(const ImageInfo& image, const Params& save, Output output) : JpegEncoder(std::move(output)) {
  const auto quality = static_cast<int>(save.integer("quality"));
  image_width = image.bounds.width;
  image_height = image.bounds.height;
  input_components = image.format.colours;
  in_color_space = colour_model_of(image);
  jpeg_set_defaults(this);
  jpeg_set_quality(this, quality, TRUE);
  optimize_coding = static_cast<boolean>(save.boolean("optimize"));
  smoothing_factor = static_cast<int>(save.integer("smoothing"));
  if (save.boolean("progressive")) jpeg_simple_progression(this);
  // At the highest qualities, halving the resolution of chroma would be the largest loss. Data has no chroma.
  if (quality > 90 || image.format.is_data()) comp_info[0].h_samp_factor = comp_info[0].v_samp_factor = 1;
  set_jpeg_density(*this, image.metadata);
}

void JpegEncoder::end_header() {
  // libjpeg writes the headers of the frame and the scan when it is first given rows, even if those are none.
  jpeg_write_scanlines(this, nullptr, 0);
  drain_the_rest(this);
  rewind(this);
}

void JpegEncoder::write_rows(const ConstPixels& rows) {
  for (auto y = rows.region.y; y < rows.region.bottom(); ++y) {
    // libjpeg only reads the row, though it does not say so.
    auto* row = reinterpret_cast<JSAMPROW>(const_cast<std::byte*>(rows.row(y, rows.region.z)));
    if (in_color_space == JCS_CMYK) row = inverted({row, rows.row_bytes()});
    jpeg_write_scanlines(this, &row, 1);
  }
}

void JpegEncoder::rewind(j_compress_ptr codec) {
  auto& self = *static_cast<JpegEncoder*>(codec);
  self.destination_.next_output_byte = self.buffer_.data();
  self.destination_.free_in_buffer = self.buffer_.size();
}

boolean JpegEncoder::drain(j_compress_ptr codec) {
  auto& self = *static_cast<JpegEncoder*>(codec);
  self.output_(std::as_bytes(std::span{self.buffer_}));
  rewind(codec);
  return TRUE;
}

void JpegEncoder::drain_the_rest(j_compress_ptr codec) {
  auto& self = *static_cast<JpegEncoder*>(codec);
  self.output_(std::as_bytes(std::span{self.buffer_.data(), self.destination_.next_output_byte}));
}

/// Files with Adobe's marker store full ink as 0.
JSAMPROW JpegEncoder::inverted(std::span<const JSAMPLE> inks) {
  inks_.resize(inks.size());
  std::ranges::transform(inks, inks_.begin(), std::bit_not<JSAMPLE>{});
  return inks_.data();
}

}  // namespace kiln::io
