// LibRaw develops a whole photo at once, in the sensor's own colours. Each band is converted from those when it is
// asked for, so that the photo is never held in floats as well.

#include "formats/raw/module/colour.hpp"
#include "formats/raw/module/decoder.hpp"

#include <fmt/format.h>
#include <kiln/engine/file_format.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/layout.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace kiln::io {
namespace {

/// EXIF's orientation for each of LibRaw's, whose bits stand for a mirror in x, one in y, and a transposition.
constexpr std::array exif_orientations{1, 2, 4, 3, 5, 8, 6, 7};

class RawReader final : public Reader {
public:
  explicit RawReader(const LoadRequest& request)
      : file_(request.source),
        load_(request.params),
        shrink_(std::stoi(load_.text("shrink"))),
        is_data_(load_.has("data") && load_.boolean("data")) {
    expect_only_frames(load_);
    settings_.demosaic = load_.choice<Demosaic>("demosaic");
    settings_.white_balance = load_.choice<WhiteBalance>("white-balance");
    std::optional<RawDecoder> header{std::in_place, file_, settings_};
    settings_.shot = chosen_frame(request, std::max(header->data().idata.raw_count, 1U), "exposure");
    if (settings_.shot > 0) header.emplace(file_, settings_);
    describe(*header, request.warn);
    settings_.half_size = shrink_ > 1 && !is_data_;
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }
  FileContents contents() const override { return {.unread = "the sensor's raw data"}; }

  void read(const Pixels& band) override {
    if (pixels_.data == nullptr) decode();
    for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
      if (is_data_) {
        convert_row(y, reinterpret_cast<std::uint16_t*>(band.row(y)));
      } else {
        convert_row(y, reinterpret_cast<float*>(band.row(y)));
      }
    }
  }

private:
  void describe(RawDecoder& header, const Warn& warn) {
    const libraw_data_t& raw = header.data();
    const Region sensor{.width = raw.sizes.width, .height = raw.sizes.height};
    // This also settles the orientation, which some files give in degrees.
    const Region developed = header.measure();
    const Region& whole = is_data_ ? sensor : developed;
    whole_width_ = whole.width;
    info_.bounds = checked_bounds((whole.width + shrink_ - 1) / shrink_, (whole.height + shrink_ - 1) / shrink_);

    const int channels = raw.idata.colors;
    if (is_data_) {
      info_.format = {.colours = raw.idata.filters != 0 ? 1 : channels, .light = Light::data, .type = SampleType::u16};
    } else {
      info_.format = {.colours = channels < 3 ? 1 : 3};
    }
    if (!is_data_ && channels >= 3 && load_.boolean("camera-matrix") && !has_camera_matrix(raw)) {
      warn(fmt::format("LibRaw {} does not know the colours of the {} {}, so they may look dull", LibRaw::version(),
                       raw.idata.make, raw.idata.model));
    }

    Metadata& metadata = info_.metadata;
    metadata.file_type = SampleType::u16;
    metadata.file.orientation = exif_orientations[raw.sizes.flip % exif_orientations.size()];
    if (raw.idata.xmpdata != nullptr) {
      const std::string_view xmp{raw.idata.xmpdata, raw.idata.xmplen};
      metadata.xmp = shared_bytes(bytes_of(xmp.substr(0, xmp.find('\0'))));
    }
  }

  void decode() {
    decoder_.emplace(file_, settings_);
    const SensorPixels pixels = is_data_ ? decoder_->unpack() : decoder_->develop();
    weights_ = is_data_ ? weights_for_data(decoder_->data()) : weights_for_colour(decoder_->data(), pixels, load_);
    // LibRaw halves only a mosaic.
    const bool is_halved = settings_.half_size && pixels.width < whole_width_ * 3 / 4;
    block_ = is_halved ? shrink_ / 2 : shrink_;
    pixels_ = pixels;
  }

  /// The range of decoded columns or rows that one of the image's is the average of. Halving drops an odd one at the
  /// end, for which its neighbour then stands in.
  std::array<std::int64_t, 2> block_of(std::int64_t index, std::int64_t decoded) const {
    const std::int64_t first = std::min(index * block_, decoded - 1);
    return {first, std::min(first + block_, decoded)};
  }

  template <class Sample>
  void convert_row(std::int64_t y, Sample* samples) const {
    const auto [top, bottom] = block_of(y, pixels_.height);
    for (std::int64_t x = 0; x < info_.bounds.width; ++x) {
      const auto [left, right] = block_of(x, pixels_.width);
      float sums[4]{};
      for (std::int64_t row = top; row < bottom; ++row) {
        for (std::int64_t column = left; column < right; ++column) {
          for (int channel = 0; channel < 4; ++channel)
            sums[channel] += pixels_.data[row * pixels_.width + column][channel];
        }
      }
      const float share = 1 / static_cast<float>((bottom - top) * (right - left));
      for (int channel = 0; channel < info_.format.colours; ++channel) {
        const float average = weighted_sum(weights_[channel], sums) * share;
        *samples++ = static_cast<Sample>(std::is_integral_v<Sample> ? std::round(average) : average);
      }
    }
  }

  std::shared_ptr<ByteSource> file_;
  Params load_;
  std::int64_t shrink_;
  bool is_data_;
  RawSettings settings_;
  ImageInfo info_;
  /// The width without `shrink`.
  std::int64_t whole_width_ = 0;

  // The first read sets these.
  std::optional<RawDecoder> decoder_;
  SensorPixels pixels_;
  ChannelWeights weights_{};
  /// The side of the square of decoded pixels that make one pixel of the image.
  std::int64_t block_ = 1;
};

const RegisterFileFormat raw_codec{{
    .name = "camera raw",
    .open = [](const LoadRequest& request) -> std::unique_ptr<Reader> { return std::make_unique<RawReader>(request); },
}};

}  // namespace
}  // namespace kiln::io
