#include "ops/resample/axis_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>

namespace kiln::resample {
namespace {

double sinc(double t) { return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t); }

/// Mitchell and Netravali's family, at a distance of up to 2.
double cubic_at(double t, double b, double c) {
  if (t < 1) return ((2 - 1.5 * b - c) * t + 2 * b + c - 3) * t * t + 1 - b / 3;
  return (((-b / 6 - c) * t + b + 5 * c) * t - 2 * b - 8 * c) * t + 4 * b / 3 + 4 * c;
}

/// A filter for outputs that lie `step` input pixels apart.
struct SizedFilter {
  Filter filter;
  double step, widening = std::max(step, 1.0);

  /// From an output's centre to the farthest centre of a pixel that it reads.
  double reach() const {
    switch (filter) {
      case Filter::lanczos:
        return 3 * widening;
      case Filter::linear:
        return widening;
      case Filter::box:
        return (step + 1) / 2;
      case Filter::nearest:
        return 0.5;
      default:
        return 2 * widening;
    }
  }

  double weight_at(double distance) const {
    const double t = distance / widening;
    switch (filter) {
      case Filter::lanczos:
        return sinc(t) * sinc(t / 3);
      case Filter::cubic:
        return cubic_at(t, 0, 0.5);
      case Filter::mitchell:
        return cubic_at(t, 1.0 / 3, 1.0 / 3);
      case Filter::linear:
        return 1 - t;
      case Filter::box:
        return std::min({reach() - distance, step, 1.0});
      default:
        return 1;
    }
  }

  AxisWeights::Taps taps_around(double centre, std::int64_t pixels) const {
    const auto pixel = [&](double at) {
      return static_cast<std::int32_t>(std::clamp(at, 0.0, static_cast<double>(pixels - 1)));
    };
    if (filter == Filter::nearest) return {pixel(centre), 1, 0, 0};
    const std::int32_t first = pixel(std::floor(centre + 0.5 - reach()));
    return {first, pixel(std::ceil(centre - 1.5 + reach())) - first + 1, 0, 0};
  }
};

SizedFilter sized_for(const AxisWindow& window, Filter filter) {
  return {filter, window.length / static_cast<double>(window.outputs)};
}

/// The start and the end of the run of positive weights that holds the largest.
std::pair<std::int32_t, std::int32_t> main_lobe(std::span<const double> weights) {
  const auto is_outside = [](double weight) { return weight <= 0; };
  const auto peak = std::ranges::max_element(weights);
  const auto start = std::find_if(std::make_reverse_iterator(peak), weights.rend(), is_outside).base();
  const auto end = std::find_if(peak, weights.end(), is_outside);
  return {static_cast<std::int32_t>(start - weights.begin()), static_cast<std::int32_t>(end - weights.begin())};
}

constexpr std::int64_t outputs_per_block = 256;

}  // namespace

AxisWeights::AxisWeights(const AxisWindow& window, Filter filter)
    : window_(window),
      filter_(filter),
      stride_(static_cast<std::int32_t>(
          std::min(2 * sized_for(window, filter).reach() + 2, static_cast<double>(window.pixels)))),
      taps_(std::make_unique_for_overwrite<Taps[]>(window.outputs)),
      weights_(std::make_unique_for_overwrite<float[]>(window.outputs * stride_)),
      filled_blocks_(window.outputs / outputs_per_block + 1) {}

AxisWeights::Taps AxisWeights::taps_for(std::int64_t output) const {
  return sized_for(window_, filter_).taps_around(centre_of(output), window_.pixels);
}

AxisWeights::Tables AxisWeights::tables_for(std::int64_t first, std::int64_t count) const {
  for (std::int64_t start = first - first % outputs_per_block; start < first + count; start += outputs_per_block) {
    std::call_once(filled_blocks_[start / outputs_per_block],
                   [&] { fill(start, std::min(start + outputs_per_block, window_.outputs)); });
  }
  const auto outputs = static_cast<std::size_t>(window_.outputs);
  return {{taps_.get(), outputs}, {weights_.get(), outputs * stride_}};
}

double AxisWeights::centre_of(std::int64_t output) const {
  return window_.start + (static_cast<double>(output) + 0.5) * window_.length / static_cast<double>(window_.outputs);
}

void AxisWeights::fill(std::int64_t first, std::int64_t end) const {
  const SizedFilter sized = sized_for(window_, filter_);
  std::vector<double> exact;
  for (std::int64_t i = first; i < end; ++i) {
    const double centre = centre_of(i);
    Taps& read = taps_[i] = taps_for(i);
    exact.assign(stride_, 0);
    for (std::int32_t k = 0; k < read.count; ++k) {
      const std::int32_t pixel = read.first + k;
      const double width = pixel + 1 == window_.pixels ? window_.last_width : 1;
      exact[k] = width * sized.weight_at(std::abs(pixel + width / 2 - centre));
    }
    if (std::ranges::min(exact) < 0) std::tie(read.lobe_start, read.lobe_end) = main_lobe(exact);
    const double sum = std::accumulate(exact.begin(), exact.end(), 0.0);
    std::ranges::transform(exact, &weights_[i * stride_],
                           [&](double weight) { return static_cast<float>(weight / sum); });
  }
}

}  // namespace kiln::resample
