#include "formats/jpeg/markers.hpp"
#include "formats/jpeg/mpo.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>

namespace kiln::io {
namespace {

class JpegReader final : public Reader {
public:
  explicit JpegReader(const LoadRequest& request)
      : file_(request.source), jpeg_(std::make_unique<JpegDecoder>(*file_, 0, file_->size())) {
    choose_picture(request);
    if (jpeg_->out_color_space == JCS_UNKNOWN)
      throw Error(fmt::format("JPEG with {} channels is not supported", jpeg_->num_components));

    info_.bounds = checked_bounds(jpeg_->image_width, jpeg_->image_height);
    info_.format = jpeg_->num_components == 1 ? Format::grey8() : Format::rgb8();
    info_.metadata = jpeg_metadata(*jpeg_);
    // Huffman coding spends at least a bit on each block of 64 pixels; arithmetic coding can spend far less.
    const std::uint64_t most_pixels_per_byte = jpeg_->arith_code != 0 ? 1 << 20 : 8 * 64;
    if (info_.bounds.pixels() / most_pixels_per_byte > file_->size()) {
      throw Error(fmt::format("the JPEG file is truncated: it is too short for {} pixels", to_string(info_.bounds)));
    }
    shrink_by(std::stoi(request.params.text("shrink")));
    if (is_cmyk()) {
      describe_inks(request);
    } else {
      describe_colour(request.warn);
    }
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override {
    return {.unread = is_motion_photo() ? "its video" : its_other(pictures_ - 1, "picture")};
  }

  void read(const Pixels& band) override {
    // Only now, since this decodes the whole of a progressive file.
    if (band.region.y == 0) jpeg_->start();
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      if (to_rgb_) {
        inks_.resize(4 * info_.bounds.width);
        read_row(inks_);
        (*to_rgb_)(inks_.data(), band.row(y), info_.bounds.width);
      } else {
        read_row({band.row(y), band.row_bytes()});
      }
    }
    if (band.region.bottom() == info_.bounds.height) jpeg_finish_decompress(jpeg_.get());
  }

private:
  /// A phone appends the video to the picture, and says so in the XMP.
  bool is_motion_photo() const {
    const std::string_view xmp = info_.metadata.xmp ? text_of(*info_.metadata.xmp) : "";
    const auto is_said = [&](std::string_view words) { return xmp.find(words) != std::string_view::npos; };
    return is_said(R"(:MotionPhoto="1")") || is_said(R"(:MicroVideo="1")") || is_said(":MotionPhoto>1<");
  }

  bool is_cmyk() const { return jpeg_->out_color_space == JCS_CMYK; }

  void choose_picture(const LoadRequest& request) {
    expect_only_frames(request.params);
    const auto offsets = picture_offsets(*file_, *jpeg_);
    pictures_ = std::ssize(offsets);
    const std::int64_t picture = chosen_frame(request, pictures_, "picture");
    if (picture > 0) jpeg_ = std::make_unique<JpegDecoder>(*file_, offsets[picture], file_->size());
  }

  /// A profile outranks EXIF.
  void describe_colour(const Warn& warn) {
    Format& format = info_.format;
    if (const auto icc = jpeg_profile(*jpeg_); !icc.empty()) format.space = space_of_profile(icc, format.colours, warn);
    if (!format.space && format.colours == 3 && info_.metadata.exif) {
      format.space = exif_colour_space(*info_.metadata.exif);
    }
  }

  void describe_inks(const LoadRequest& request) {
    const auto icc = jpeg_profile(*jpeg_);
    info_.metadata.file.colour_model = ColourModel::cmyk;
    info_.metadata.file.model_profile = icc;
    if (request.params.has("data") && request.params.boolean("data")) {
      info_.format = {.colours = 4, .light = Light::data, .type = SampleType::u8};
    } else {
      to_rgb_.emplace(icc, info_.format, request.warn);
    }
  }

  /// libjpeg then takes each block back from its lowest frequencies only.
  void shrink_by(int divisor) {
    jpeg_->scale_num = 1;
    jpeg_->scale_denom = divisor;
    jpeg_calc_output_dimensions(jpeg_.get());
    info_.bounds = checked_bounds(jpeg_->output_width, jpeg_->output_height);
  }

  void read_row(std::span<std::byte> row) {
    auto* samples = reinterpret_cast<JSAMPROW>(row.data());
    jpeg_read_scanlines(jpeg_.get(), &samples, 1);
    // Files with Adobe's marker, which is nearly all that hold inks, store full ink as 0.
    if (is_cmyk() && jpeg_->saw_Adobe_marker != 0) {
      for (auto& ink : row) ink = ~ink;
    }
  }

  std::shared_ptr<ByteSource> file_;
  std::unique_ptr<JpegDecoder> jpeg_;
  std::int64_t pictures_ = 1;
  ImageInfo info_;
  std::optional<CmykToRgb> to_rgb_;
  std::vector<std::byte> inks_;
};

}  // namespace

std::unique_ptr<Reader> open_jpeg(const LoadRequest& request) { return std::make_unique<JpegReader>(request); }

}  // namespace kiln::io
