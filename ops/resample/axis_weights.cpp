#include "ops/resample/axis_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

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
    if (filter == Filter::nearest) return {pixel(centre), 1};
    const std::int32_t first = pixel(std::floor(centre + 0.5 - reach()));
    return {first, pixel(std::ceil(centre - 1.5 + reach())) - first + 1};
  }
};

}  // namespace

AxisWeights::AxisWeights(const AxisWindow& window, Filter filter) {
  const auto outputs = static_cast<double>(window.outputs);
  const SizedFilter sized{filter, window.length / outputs};
  stride = static_cast<std::int32_t>(std::min(2 * sized.reach() + 2, static_cast<double>(window.pixels)));
  weights.resize(window.outputs * stride);

  std::vector<double> exact;
  for (std::int64_t i = 0; i < window.outputs; ++i) {
    const double centre = window.start + (static_cast<double>(i) + 0.5) * window.length / outputs;
    const Taps read = taps.emplace_back(sized.taps_around(centre, window.pixels));
    exact.clear();
    for (std::int32_t pixel = read.first; pixel < read.first + read.count; ++pixel) {
      const double width = pixel + 1 == window.pixels ? window.last_width : 1;
      exact.push_back(width * sized.weight_at(std::abs(pixel + width / 2 - centre)));
    }
    const double sum = std::accumulate(exact.begin(), exact.end(), 0.0);
    std::ranges::transform(exact, &weights[i * stride],
                           [&](double weight) { return static_cast<float>(weight / sum); });
  }
}

}  // namespace kiln::resample
