#include "ops/io/rounding.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kiln::io {
namespace {

class RoundingWriter final : public Writer {
public:
  RoundingWriter(Format integers, std::unique_ptr<Writer> writer, Warn warn)
      : format_(std::move(integers)), writer_(std::move(writer)), warn_(std::move(warn)) {
    const bool is_signed =
        format_.type == SampleType::i8 || format_.type == SampleType::i16 || format_.type == SampleType::i32;
    const double count = std::exp2(8 * size_of(format_.type)), first = is_signed ? -count / 2 : 0;
    const double a = first * format_.scale + format_.offset, b = (first + count - 1) * format_.scale + format_.offset;
    lowest_ = std::min(a, b);
    highest_ = std::max(a, b);
  }

  void write(std::size_t level, const ConstPixels& band) override {
    const auto pixels = static_cast<std::size_t>(band.region.pixels());
    const double half_step = std::abs(format_.scale) / 2;
    const auto low = static_cast<float>(lowest_ - half_step), high = static_cast<float>(highest_ + half_step);
    std::size_t clamped = 0;
    for (const float value : std::span{reinterpret_cast<const float*>(band.data), pixels * format_.channels()}) {
      clamped += static_cast<std::size_t>(value < low) + static_cast<std::size_t>(!(value < high));
    }
    clamped_ += clamped;

    buffer_.resize(pixels * format_.pixel_bytes());
    const auto rounded = Pixels::packed(buffer_.data(), band.region, format_);
    convert(band, rounded);
    writer_->write(level, rounded);
  }

  void finish() override {
    writer_->finish();
    if (clamped_ == 0) return;
    warn_(fmt::format("{} values were clamped to the range of {}, {} to {}; save as f32 to keep them", clamped_,
                      to_string(format_.type), lowest_, highest_));
  }

  void publish() override { writer_->publish(); }

private:
  Format format_;
  std::unique_ptr<Writer> writer_;
  Warn warn_;
  double lowest_, highest_;
  std::size_t clamped_ = 0;
  std::vector<std::byte> buffer_;
};

}  // namespace

std::unique_ptr<Writer> rounding_to(const Format& integers, std::unique_ptr<Writer> writer, Warn warn) {
  return std::make_unique<RoundingWriter>(integers, std::move(writer), std::move(warn));
}

}  // namespace kiln::io
