#include "ops/io/fitting.hpp"

#include "ops/io/pixel_runs.hpp"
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
        way_to_show_(image.metadata.labels ? "choose colours for the labels with `label-colors`"
                                           : "choose the range to show with `window`"),
        warn_(std::move(warn)) {}

  void write(std::size_t level, const ConstPixels& band) override {
    samples_.resize(band.region.pixels() * stored_.pixel_bytes());
    const auto samples = Pixels::packed(samples_.data(), band.region, stored_);
    const auto fit_run = [&](const PixelRun& run) {
      const ConstPixels from = run.of(band);
      return band.format.type == SampleType::f64 ? fit<double>(from, run.of(samples))
                                                 : fit<float>(from, run.of(samples));
    };
    for (const Clamped& clamped : map_pixel_runs(band.region, fit_run)) {
      if (clamped.count > 0 && misfit_ == Misfit::refuse) refuse(clamped.first);
      clamped_count_ += clamped.count;
    }
    next().write(level, samples);
  }

  void finish() override {
    next().finish();
    if (clamped_count_ == 0) return;
    warn_(fmt::format("{} values were clamped to the range of {}, {:.10g} to {:.10g}; a wider --type keeps them",
                      clamped_count_, to_string(stored_.type), limits_.low, limits_.high));
  }

private:
  /// How many values did not fit, and the first of them.
  struct Clamped {
    std::size_t count = 0;
    double first = 0;
  };

  template <class Real>
  Clamped fit(const ConstPixels& from, const Pixels& to) const {
    const auto count = static_cast<std::size_t>(from.region.pixels() * from.format.channels());
    const std::span values{reinterpret_cast<const Real*>(from.data), count};
    const auto low = static_cast<Real>(limits_.low - excess_), high = static_cast<Real>(limits_.high + excess_);
    unsigned any_outside = 0;
    for (const Real value : values) any_outside |= static_cast<unsigned>(!(value >= low) | !(value <= high));
    if (any_outside == 0) {
      convert(from, to);
      return {};
    }

    Clamped clamped;
    std::vector<Real> copy(values.begin(), values.end());
    for (Real& value : copy) {
      const bool is_held = (value >= low && value <= high) || (!is_integer(stored_.type) && !std::isfinite(value));
      if (is_held) continue;
      if (clamped.count++ == 0) clamped.first = value;
      value = std::clamp(value, static_cast<Real>(limits_.low), static_cast<Real>(limits_.high));
    }
    convert(ConstPixels::picture(copy.data(), from.region.width, 1, from.format), to);
    return clamped;
  }

  [[noreturn]] void refuse(double value) const {
    throw Error(
        fmt::format("the data holds {:.10g}, but as {} this file holds only {:.10g} to {:.10g}; {}, or a format "
                    "and a --type that hold the numbers",
                    value, to_string(stored_.type), limits_.low, limits_.high, way_to_show_));
  }

  Format stored_;
  Misfit misfit_;
  ValueLimits limits_;
  double excess_;
  std::string_view way_to_show_;
  Warn warn_;
  std::size_t clamped_count_ = 0;
  std::vector<std::byte> samples_;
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
