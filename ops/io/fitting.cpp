#include "ops/io/fitting.hpp"

#include "ops/io/writer_filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::io {
namespace {

struct ValueLimits {
  double low, high;
};

bool is_wider_than_float(SampleType type) { return size_of(type) >= 4 && type != SampleType::f32; }

/// The least and the greatest sample of a type that is not f64.
ValueLimits sample_limits(SampleType type) {
  constexpr double largest_half = 65504, largest_float = std::numeric_limits<float>::max();
  if (type == SampleType::f16) return {-largest_half, largest_half};
  if (type == SampleType::f32) return {-largest_float, largest_float};
  const bool is_signed = type == SampleType::i8 || type == SampleType::i16 || type == SampleType::i32;
  const double count = std::exp2(8 * size_of(type)), first = is_signed ? -count / 2 : 0;
  return {first, first + count - 1};
}

/// The least and the greatest value that a file holds of an image.
ValueLimits stored_limits(const Format& stored, const Format& image, Misfit misfit) {
  // Past this a float skips whole numbers, so labels would merge.
  constexpr double most_exact_in_float = 0x1p24;
  if (stored.type == SampleType::f32 && is_integer(image.type) && image.scale == 1 && misfit == Misfit::refuse) {
    return {-most_exact_in_float, most_exact_in_float};
  }
  const ValueLimits samples = sample_limits(stored.type);
  if (!stored.is_data()) return samples;
  const double first = samples.low * stored.scale + stored.offset, last = samples.high * stored.scale + stored.offset;
  return {std::min(first, last), std::max(first, last)};
}

/// How far past the limits a value may lie, and still be clamped without a word.
double harmless_excess(const Format& stored, const ImageInfo& image, const ValueLimits& limits, Misfit misfit) {
  if (!is_integer(stored.type)) return 0;
  const double half_step = std::abs(stored.scale) / 2;
  if (misfit == Misfit::clamp_and_warn || !image.metadata.computed) return half_step;
  constexpr double rounding_error = 1e-5;
  const double range = full_scale_of(image) > 0 ? full_scale_of(image) : limits.high - limits.low;
  return std::max(half_step, range * (rounding_error + image.metadata.overshoot));
}

class FittingWriter final : public WriterFilter {
public:
  FittingWriter(Format stored, const ImageInfo& image, Misfit misfit, std::unique_ptr<Writer> writer, Warn warn)
      : WriterFilter(std::move(writer)),
        stored_(std::move(stored)),
        misfit_(misfit),
        limits_(stored_limits(stored_, image.format, misfit)),
        excess_(harmless_excess(stored_, image, limits_, misfit)),
        warn_(std::move(warn)) {}

  void write(std::size_t level, const ConstPixels& band) override {
    const ConstPixels fitted = band.format.type == SampleType::f64 ? fit<double>(band) : fit<float>(band);
    samples_.resize(band.region.pixels() * stored_.pixel_bytes());
    const auto samples = Pixels::packed(samples_.data(), band.region, stored_);
    convert(fitted, samples);
    next().write(level, samples);
  }

  void finish() override {
    next().finish();
    if (clamped_count_ == 0) return;
    warn_(fmt::format("{} values were clamped to the range of {}, {:.10g} to {:.10g}; a wider --type keeps them",
                      clamped_count_, to_string(stored_.type), limits_.low, limits_.high));
  }

private:
  /// The band itself if all of it fits, or else a clamped copy.
  template <class Real>
  ConstPixels fit(const ConstPixels& band) {
    const auto count = static_cast<std::size_t>(band.region.pixels() * band.format.channels());
    const std::span values{reinterpret_cast<const Real*>(band.data), count};
    const auto low = static_cast<Real>(limits_.low - excess_), high = static_cast<Real>(limits_.high + excess_);
    std::size_t outside = 0;
    for (const Real value : values) outside += static_cast<std::size_t>(!(value >= low) | !(value <= high));
    if (outside == 0) return band;

    clamped_.assign(band.data, band.data + values.size_bytes());
    for (Real& value : std::span{reinterpret_cast<Real*>(clamped_.data()), count}) {
      const bool is_held = (value >= low && value <= high) || (!is_integer(stored_.type) && !std::isfinite(value));
      if (is_held) continue;
      if (misfit_ == Misfit::refuse) refuse(value);
      ++clamped_count_;
      value = std::clamp(value, static_cast<Real>(limits_.low), static_cast<Real>(limits_.high));
    }
    return ConstPixels::packed(clamped_.data(), band.region, band.format);
  }

  [[noreturn]] void refuse(double value) const {
    throw Error(
        fmt::format("the data holds {:.10g}, but as {} this file holds only {:.10g} to {:.10g}; choose the range to "
                    "show with `window`, or a format and a --type that hold the numbers",
                    value, to_string(stored_.type), limits_.low, limits_.high));
  }

  Format stored_;
  Misfit misfit_;
  ValueLimits limits_;
  double excess_;
  Warn warn_;
  std::size_t clamped_count_ = 0;
  std::vector<std::byte> clamped_, samples_;
};

}  // namespace

std::optional<Format> format_to_fit(const ImageInfo& image, const Format& stored) {
  const SampleType from = image.format.type, to = stored.type;
  if (stored == image.format || to == SampleType::f64) return std::nullopt;
  Format floats = stored.working(stored.light, stored.alpha);
  if (!stored.is_data()) return to == SampleType::f16 && !is_integer(from) ? std::optional{floats} : std::nullopt;
  if (!is_wider_than_float(from)) return to == SampleType::f32 ? std::nullopt : std::optional{floats};
  floats.type = SampleType::f64;
  return floats;
}

std::unique_ptr<Writer> fitting_into(const Format& stored, const ImageInfo& image, Misfit misfit,
                                     std::unique_ptr<Writer> writer, Warn warn) {
  return std::make_unique<FittingWriter>(stored, image, misfit, std::move(writer), std::move(warn));
}

}  // namespace kiln::io
