#include "ops/resample/axis_weights.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::resample {
namespace {

/// sin(a) / a, from the square of an angle of up to pi. Taylor's series is as exact as a float there, and it
/// vectorises.
float sinc_from_square(float square) {
  constexpr auto coefficients = [] {
    std::array<float, 9> series{1};
    for (std::size_t n = 1; n < series.size(); ++n)
      series[n] = -series[n - 1] / static_cast<float>(2 * n * (2 * n + 1));
    return series;
  }();
  float sum = coefficients.back();
  for (std::size_t n = coefficients.size() - 1; n-- > 0;) sum = sum * square + coefficients[n];
  return sum;
}

/// sinc(t) sinc(t / 3), at a distance of up to 3. One sine is enough, because sin 3a = 3 sin a - 4 sin^3 a.
float lanczos_at(float t) {
  const float angle = std::numbers::pi_v<float> / 3 * t, sinc = sinc_from_square(angle * angle), sine = angle * sinc;
  return sinc * sinc * (1 - 4.0f / 3 * sine * sine);
}

/// Mitchell and Netravali's family, at a distance of up to 2.
float cubic_at(float t, float b, float c) {
  const float near = ((2 - 1.5f * b - c) * t + (2 * b + c - 3)) * t * t + (1 - b / 3);
  const float far = (((-b / 6 - c) * t + (b + 5 * c)) * t - (2 * b + 8 * c)) * t + (4 * b / 3 + 4 * c);
  return t < 1 ? near : far;
}

/// A filter for outputs that lie `step` input pixels apart.
class SizedFilter {
public:
  SizedFilter(const AxisWindow& window, Filter filter)
      : filter_(filter), pixels_(window.pixels), step_(window.step()), widening_(std::max(step_, 1.0)) {
    switch (filter) {
      case Filter::lanczos:
        reach_ = 3 * widening_;
        lobe_reach_ = widening_;
        break;
      case Filter::cubic:
      case Filter::mitchell:
        reach_ = 2 * widening_;
        lobe_reach_ = filter == Filter::cubic ? widening_ : 8.0 / 7 * widening_;
        break;
      case Filter::linear:
        reach_ = widening_;
        break;
      case Filter::box:
        reach_ = (step_ + 1) / 2;
        break;
      case Filter::nearest:
        break;
    }
  }

  /// From an output's centre to the farthest centre of a pixel that it reads.
  double reach() const { return reach_; }

  /// How far within the filter's reach a pixel lies, if its centre is `offset` past an output's. Unlike the offset,
  /// this keeps its precision as a float where the weights are small.
  float depth_at(double offset) const { return static_cast<float>(reach_ - std::abs(offset)); }

  /// Replaces depths by their weights.
  void weigh(std::span<float> depths) const {
    const auto replace_by = [=](const auto& weight_at) { std::ranges::transform(depths, depths.begin(), weight_at); };
    const auto distance = [reach = static_cast<float>(reach_), narrowing = static_cast<float>(1 / widening_)](
                              float depth) { return (reach - depth) * narrowing; };
    const auto most_covered = static_cast<float>(std::min(step_, 1.0));
    switch (filter_) {
      case Filter::lanczos:
        return replace_by([=](float depth) { return lanczos_at(distance(depth)); });
      case Filter::cubic:
        return replace_by([=](float depth) { return cubic_at(distance(depth), 0, 0.5f); });
      case Filter::mitchell:
        return replace_by([=](float depth) { return cubic_at(distance(depth), 1.0f / 3, 1.0f / 3); });
      case Filter::box:
        return replace_by([=](float depth) { return std::min(depth, most_covered); });
      case Filter::linear:
        return;
      case Filter::nearest:
        return replace_by([](float /*depth*/) { return 1.0f; });
    }
  }

  AxisWeights::Taps taps_around(double centre) const {
    if (filter_ == Filter::nearest) return {pixel_at(centre), 1, 0, 0};
    const std::int32_t first = first_within(reach_, centre), count = end_within(reach_, centre) - first;
    if (lobe_reach_ == 0) return {first, count, 0, 0};
    return {first, count, first_within(lobe_reach_, centre) - first, end_within(lobe_reach_, centre) - first};
  }

private:
  std::int32_t pixel_at(double at) const {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(static_cast<std::int64_t>(at), 0, pixels_ - 1));
  }

  /// These two bound the pixels whose centres are less than a distance from an output's.
  std::int32_t first_within(double distance, double centre) const { return pixel_at(centre + 0.5 - distance); }
  std::int32_t end_within(double distance, double centre) const {
    return pixel_at(std::ceil(centre - 1.5 + distance)) + 1;
  }

  Filter filter_;
  std::int64_t pixels_;
  double step_, widening_, reach_ = 0.5;
  /// The distance at which the weights turn negative, or 0 if they never do.
  double lobe_reach_ = 0;
};

std::int32_t most_taps_of(const AxisWindow& window, Filter filter) {
  const double span = 2 * SizedFilter{window, filter}.reach() + 2;
  return static_cast<std::int32_t>(std::min(span, static_cast<double>(window.pixels)));
}

AxisWeights::Repetition repetition_of(const AxisWindow& window, Filter filter) {
  if (window.length != std::floor(window.length)) return {};
  const auto length = static_cast<std::int64_t>(window.length);
  const std::int64_t periods = std::gcd(length, window.outputs), period = window.outputs / periods;
  // Only this many outputs at each end can reach the first pixel or the last.
  const auto margin = static_cast<std::int64_t>((SizedFilter{window, filter}.reach() + 1) / window.step()) + 1;
  const std::int64_t begin = margin + period, end = window.outputs - margin;
  if (begin >= end) return {};
  return {static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end), static_cast<std::int32_t>(period),
          static_cast<std::int32_t>(length / periods)};
}

constexpr std::int64_t entries_per_block = 256;

}  // namespace

AxisWeights::AxisWeights(const AxisWindow& window, Filter filter)
    : window_(window),
      filter_(filter),
      repetition_(repetition_of(window, filter)),
      stride_(most_taps_of(window, filter)),
      entries_(window.outputs - (repetition_.end - repetition_.begin)),
      taps_(std::make_unique_for_overwrite<Taps[]>(entries_)),
      weights_(std::make_unique_for_overwrite<float[]>(entries_ * stride_)),
      filled_blocks_(divide_up(entries_, entries_per_block)) {}

AxisWeights::Taps AxisWeights::taps_for(std::int64_t output) const {
  const auto [entry, shift] = place_of(output);
  Taps taps = SizedFilter{window_, filter_}.taps_around(centre_of(entry));
  taps.first += shift;
  return taps;
}

std::vector<AxisWeights::Output> AxisWeights::outputs(std::int64_t first, std::int64_t count) const {
  std::vector<Output> outputs(count);
  std::int64_t filled_block = -1;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto [entry, shift] = place_of(first + i);
    if (entry / entries_per_block != filled_block) {
      filled_block = entry / entries_per_block;
      require_block(filled_block);
    }
    outputs[i] = {taps_[entry], &weights_[std::int64_t{entry} * stride_]};
    outputs[i].taps.first += shift;
  }
  return outputs;
}

AxisWeights::Tables AxisWeights::tables() const {
  for (std::int64_t block = 0; block < std::ssize(filled_blocks_); ++block) require_block(block);
  const auto entries = static_cast<std::size_t>(entries_);
  return {{taps_.get(), entries}, {weights_.get(), entries * stride_}, stride_, repetition_};
}

AxisWeights::Place AxisWeights::place_of(std::int64_t output) const {
  const auto [begin, end, period, shift] = repetition_;
  const auto index = static_cast<std::int32_t>(output);
  if (index < begin) return {index, 0};
  if (index >= end) return {index - (end - begin), 0};
  const std::int32_t periods = (index - begin) / period + 1;
  return {index - periods * period, periods * shift};
}

double AxisWeights::centre_of(std::int64_t entry) const {
  const std::int64_t output = entry < repetition_.begin ? entry : entry + repetition_.end - repetition_.begin;
  return window_.start + (static_cast<double>(output) + 0.5) * window_.length / static_cast<double>(window_.outputs);
}

void AxisWeights::require_block(std::int64_t block) const {
  const std::int64_t first = block * entries_per_block;
  std::call_once(filled_blocks_[block], [&] { fill(first, std::min(first + entries_per_block, entries_)); });
}

// A GPU waits for these tables, and resizes a large picture in about the time that they take. So each loop here is one
// that the compiler can vectorise, or whose turns do not wait for each other.
void AxisWeights::fill(std::int64_t first, std::int64_t end) const {
  const SizedFilter sized{window_, filter_};
  const auto weights_of = [&](std::int64_t entry) { return &weights_[entry * stride_]; };
  vectorised(best_simd(), [&]<class F>() {
    for (std::int64_t i = first; i < end; ++i) {
      const double centre = centre_of(i);
      const Taps read = taps_[i] = sized.taps_around(centre);
      const double offset = read.first + 0.5 - centre;
      for (int k = 0; k < stride_; ++k) weights_of(i)[k] = sized.depth_at(offset + k);
      // The last pixel counts by the part of it that belongs to the picture, at the centre of that part.
      if (read.first + read.count == window_.pixels) {
        weights_of(i)[read.count - 1] = sized.depth_at(offset + read.count - 1 - (1 - window_.last_width) / 2);
      }
    }
    sized.weigh({weights_of(first), static_cast<std::size_t>((end - first) * stride_)});
    for (std::int64_t i = first; i < end; ++i) {
      const std::span weights{weights_of(i), static_cast<std::size_t>(taps_[i].count)};
      if (taps_[i].first + taps_[i].count == window_.pixels) weights.back() *= static_cast<float>(window_.last_width);
      const double gain = 1 / std::reduce(weights.begin(), weights.end(), 0.0);
      for (float& weight : weights) weight = static_cast<float>(weight * gain);
    }
  });
}

}  // namespace kiln::resample
