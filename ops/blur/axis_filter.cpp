#include "ops/blur/axis_filter.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace kiln {
namespace {

/// The share of a Gaussian's weight that may be cut off, which is also the worst error that cutting causes.
constexpr double direct_tail = 3e-4;
/// Less, since reducing and enlarging add an error of their own.
constexpr double reduced_tail = 2e-4;

/// A box of this width convolved with itself four times: 4 width - 3 taps that sum to 1.
std::vector<double> cubic_spline(int width) {
  std::vector<double> taps{1};
  for (int pass = 0; pass < 4; ++pass) {
    taps.resize(taps.size() + width - 1);
    std::partial_sum(taps.begin(), taps.end(), taps.begin());
    for (auto i = static_cast<int>(taps.size()) - 1; i >= 0; --i) {
      taps[i] = (taps[i] - (i >= width ? taps[i - width] : 0)) / width;
    }
  }
  return taps;
}

/// A sampled Gaussian, bent to have this fourth cumulant by the first term of Edgeworth's series.
AxisFilter sampled_gaussian(double variance, double cumulant, double tail) {
  std::vector<double> half{1};
  for (int x = 1; x * x < 64 * variance; ++x) half.push_back(std::exp(-x * x / (2 * variance)));
  if (half.size() == 1) return {};
  for (std::size_t x = 0; x < half.size(); ++x) {
    const double u2 = static_cast<double>(x * x) / variance;
    half[x] *= 1 + cumulant / (24 * variance * variance) * (u2 * u2 - 6 * u2 + 3);
  }

  const double whole = 2 * std::accumulate(half.begin(), half.end(), 0.0) - half[0];
  double kept = half[0];
  int radius = 0;
  while (kept < (1 - tail) * whole) kept += 2 * half[++radius];
  assert(radius <= largest_blur_radius);

  AxisFilter filter{.taps = 2 * radius + 1, .offset = -radius, .weights = {}};
  for (int x = -radius; x <= radius; ++x) filter.weights.push_back(static_cast<float>(half[std::abs(x)] / kept));
  return filter;
}

AxisFilter spline_reduction(int factor) {
  const std::vector<double> spline = cubic_spline(factor);
  return {.down = factor, .taps = 4 * factor - 3, .offset = 2 - 2 * factor, .weights = {spline.begin(), spline.end()}};
}

AxisFilter spline_enlargement(int factor) {
  const std::vector<double> spline = cubic_spline(factor);
  const int reach = 2 * factor - 2;
  AxisFilter filter{.up = factor, .taps = 4, .offset = -1, .weights = {}};
  for (int phase = 0; phase < factor; ++phase) {
    for (int coarse = -1; coarse <= 2; ++coarse) {
      const int distance = phase - coarse * factor;
      filter.weights.push_back(std::abs(distance) <= reach ? static_cast<float>(factor * spline[reach + distance]) : 0);
    }
  }
  return filter;
}

/// The largest power of two that leaves sigma at 2 pixels or more. The spline of width 2 is coarser, and needs 2.25.
int reduction_factor(double sigma) {
  if (sigma < 4.5) return 1;
  int factor = 2;
  while (sigma >= 4 * factor) factor *= 2;
  return factor;
}

}  // namespace

GaussianCascade gaussian_cascade(double sigma) {
  const int factor = reduction_factor(sigma);
  if (factor == 1) return {.blur = sampled_gaussian(sigma * sigma, 0, direct_tail)};

  // Cumulants add under convolution. These are those of the eight boxes in the two splines, in reduced pixels.
  const double f2 = static_cast<double>(factor) * factor;
  const double spline_variance = 8 * (1 - 1 / f2) / 12, spline_cumulant = -8 * (1 - 1 / (f2 * f2)) / 120;
  GaussianCascade cascade{
      .blur = sampled_gaussian(sigma * sigma / f2 - spline_variance, -spline_cumulant, reduced_tail),
      .enlargement = spline_enlargement(factor)};
  // Reducing by a and then by b equals reducing by a b, and small steps keep each pixel's footprint small.
  for (int left = factor; left > 1; left /= cascade.reductions.back().down) {
    cascade.reductions.push_back(spline_reduction(std::min(left, 4)));
  }
  return cascade;
}

}  // namespace kiln
