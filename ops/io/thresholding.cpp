#include "ops/io/thresholding.hpp"

#include "ops/io/writer_filter.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <vector>

namespace kiln::io {
namespace {

/// Grey pages count as data only because there are several, so they are cut as each would be on its own.
bool is_grey_pages(const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  return metadata.file.is_picture && (metadata.paged || metadata.layered) && !metadata.labels &&
         full_scale_of(image) == 255;
}

}  // namespace

class Thresholding::Filter final : public WriterFilter {
public:
  Filter(Thresholding rule, std::unique_ptr<Writer> writer, Warn warn)
      : WriterFilter(std::move(writer)),
        rule_(std::move(rule)),
        least_white_(rule_.cuts_at_one_ ? 1 : 128),
        white_(rule_.cuts_at_one_ ? 1 : 255),
        warn_(std::move(warn)) {}

  void write(std::size_t level, const ConstPixels& band) override {
    samples_.resize(band.region.pixels());
    const std::span cut{samples_};
    const auto* from = reinterpret_cast<const std::uint8_t*>(band.data);
    const std::uint8_t least_white = least_white_, white = white_;
    std::uint8_t changed_bits = 0;
    for (std::size_t i = 0; i < cut.size(); ++i) {
      const std::uint8_t sample = from[i], result = sample < least_white ? 0 : 255;
      changed_bits |= sample ^ (result & white);
      cut[i] = std::byte{result};
    }
    if (changed_bits != 0 && rule_.is_lossless_)
      throw Error("lossless was asked for, but the image has more than the black and white that one bit holds");
    has_changed_ = has_changed_ || changed_bits != 0;
    next().write(level, ConstPixels::packed(cut.data(), band.region, band.format));
  }

  void finish() override {
    next().finish();
    if (!has_changed_ || !rule_.stored_.is_data()) return;
    warn_(fmt::format("one bit holds two values, so the data was cut at {:.6g}; `threshold` cuts it elsewhere",
                      least_white_ * rule_.stored_.scale));
  }

private:
  Thresholding rule_;
  /// The least sample that becomes white, and the one that is white already.
  std::uint8_t least_white_, white_;
  Warn warn_;
  bool has_changed_ = false;
  std::vector<std::byte> samples_;
};

Thresholding::Thresholding(const ImageInfo& image, const Format& stored, const Params& save)
    : cuts_at_one_(stored.is_data() && stored.scale == 1 && !is_grey_pages(image)),
      is_lossless_(save.has("lossless") && save.boolean("lossless")),
      stored_(stored) {}

void Thresholding::describe(ImageInfo& image) const {
  image.metadata.labels = false;
  if (!cuts_at_one_) return;
  image.metadata.full_scale = 1;
  image.format.scale = 1 / 255.0;
}

std::unique_ptr<Writer> Thresholding::before(std::unique_ptr<Writer> writer, Warn warn) const {
  return std::make_unique<Filter>(*this, std::move(writer), std::move(warn));
}

}  // namespace kiln::io
