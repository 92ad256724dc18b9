#include "ops/derivative/axis_filters.hpp"

#include <kiln/engine/vectorised.hpp>

#include <cmath>
#include <functional>
#include <numeric>

namespace kiln::derivative {
namespace {

constexpr double sigmas_in_radius = 4;
constexpr std::ptrdiff_t weights_for_each_distance = 2;

/// One of the two filters, on one line of floats. `fold` joins the samples after and before the middle.
template <class Fold>
struct FoldedFilter {
  /// Filters `Vectors` vectors side by side, each of which has `n` floats.
  template <class F, std::size_t Vectors>
  void filter_vectors(const float* in, float* out, std::size_t n) const {
    F sums[Vectors];
    for (std::size_t v = 0; v < Vectors; ++v) sums[v] = F::load(in + v * n, n) * weights[0];
    for (std::ptrdiff_t k = 1; k <= radius; ++k) {
      const F weight = weights[k * weights_for_each_distance];
      const float *after = in + k * stride, *before = in - k * stride;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] = sums[v] + fold(F::load(after + v * n, n), F::load(before + v * n, n)) * weight;
      }
    }
    for (std::size_t v = 0; v < Vectors; ++v) sums[v].store(out + v * n, n);
  }

  void filter_line(Simd simd, const float* in, float* out, std::size_t count) const {
    // Several sums hide each other's latency.
    constexpr std::size_t together = 4;
    vectorised(simd, [&]<class F>() {
      if (count < F::count) return filter_vectors<F, 1>(in, out, count);
      std::size_t i = 0;
      for (; i + together * F::count <= count; i += together * F::count) {
        filter_vectors<F, together>(in + i, out + i, F::count);
      }
      // The last vector overlaps the one before it.
      for (; i < count; i += F::count) {
        const std::size_t first = std::min(i, count - F::count);
        filter_vectors<F, 1>(in + first, out + first, F::count);
      }
    });
  }

  Fold fold;
  const float* weights;
  std::ptrdiff_t radius, stride;
};

using EvenFilter = FoldedFilter<std::plus<>>;
using OddFilter = FoldedFilter<std::minus<>>;

}  // namespace

AxisFilters::AxisFilters(double sigma, double step, Order order)
    : radius_(static_cast<int>(std::lround(sigmas_in_radius * sigma))), order_(order) {
  const double variance = sigma * sigma;
  std::vector<double> bell;
  for (int k = 0; k <= radius_; ++k) bell.push_back(std::exp(-k * k / (2 * variance)));
  const double total = 2 * std::accumulate(bell.begin(), bell.end(), 0.0) - bell[0];
  for (int k = 0; k <= radius_; ++k) {
    const double gaussian = bell[k] / total;
    const double factor = order == Order::first ? k / variance / step : (k * k / variance - 1) / variance / step / step;
    weights_.insert(weights_.end(), {static_cast<float>(gaussian), static_cast<float>(factor * gaussian)});
  }
}

void AxisFilters::smooth(Simd simd, const float* in, std::ptrdiff_t stride, float* out, std::size_t count) const {
  EvenFilter{{}, weights_.data(), radius_, stride}.filter_line(simd, in, out, count);
}

void AxisFilters::derive(Simd simd, const float* in, std::ptrdiff_t stride, float* out, std::size_t count) const {
  const float* weights = weights_.data() + 1;
  if (order_ == Order::first) return OddFilter{{}, weights, radius_, stride}.filter_line(simd, in, out, count);
  EvenFilter{{}, weights, radius_, stride}.filter_line(simd, in, out, count);
}

}  // namespace kiln::derivative
