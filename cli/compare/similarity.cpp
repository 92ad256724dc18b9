// Each window's sums are added up afresh. Running sums would be quicker, but one NaN or huge sample would spoil all
// that follow it.

#include "cli/compare/similarity.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::cli {
namespace {

constexpr std::size_t window_side = 7;
/// A row of moments has four parts: the sums of a, of b, of a^2 + b^2, and of a b.
constexpr std::size_t moments = 4;
/// K1 and K2 of the paper, as shares of the data range. They keep the quotients steady where the image is dark or flat.
constexpr double mean_stabiliser = 0.01, deviation_stabiliser = 0.03;

std::size_t window_depth_for(const Region& region) {
  return region.depth < std::int64_t{window_side} ? 1 : window_side;
}

/// Sets each of `count` sums to that of a window's terms, which lie `stride` apart.
void sum_windows(const double* terms, std::size_t stride, std::size_t count, double* __restrict sums) {
  for (std::size_t i = 0; i < count; ++i) {
    double sum = 0;
    for (std::size_t k = 0; k < window_side; ++k) sum += terms[i + k * stride];
    sums[i] = sum;
  }
}

/// Finds a row of moments over `Depth` rows of each image, which lie `stride` apart.
template <std::size_t Depth, class Sample>
void sum_moments(const Sample* first, const Sample* second, std::size_t stride, std::size_t length,
                 double* __restrict sums) {
#ifndef __clang__
#pragma GCC ivdep  // the four rows of sums do not overlap
#endif
  for (std::size_t i = 0; i < length; ++i) {
    double sum_a = 0, sum_b = 0, squares = 0, products = 0;
    for (std::size_t k = 0; k < Depth; ++k) {
      const double a = first[i + k * stride], b = second[i + k * stride];
      sum_a += a;
      sum_b += b;
      squares += a * a + b * b;
      products += a * b;
    }
    sums[i] = sum_a;
    sums[length + i] = sum_b;
    sums[2 * length + i] = squares;
    sums[3 * length + i] = products;
  }
}

}  // namespace

Similarity::Similarity(const Region& region, std::size_t channels, double data_range)
    : height_(region.height),
      channels_(channels),
      row_length_(region.width * channels),
      window_depth_(window_depth_for(region)),
      data_range_(data_range),
      slices_(bytes_for(region, channels) / sizeof(float)),
      sums_along_z_(window_side * moments * row_length_),
      sums_along_y_(moments * row_length_),
      sums_(moments * row_length_) {}

std::uint64_t Similarity::bytes_for(const Region& region, std::size_t channels) {
  return window_depth_for(region) == 1 ? 0 : 2 * window_side * region.width * region.height * channels * sizeof(float);
}

void Similarity::add(std::span<const double> first, std::span<const double> second) {
  sum_along_z(first, second, &sums_along_z_[y_ % window_side * moments * row_length_]);
  if (y_ + 1 >= window_side && z_ + 1 >= window_depth_ && row_length_ >= window_side * channels_) add_windows();
  y_ = (y_ + 1) % height_;
  if (y_ == 0) ++z_;
}

std::optional<double> Similarity::mean() const {
  if (windows_ == 0) return std::nullopt;
  return total_ / windows_;
}

void Similarity::sum_along_z(std::span<const double> first, std::span<const double> second, double* sums) {
  if (window_depth_ == 1) return sum_moments<1>(first.data(), second.data(), 0, row_length_, sums);
  const std::size_t stride = 2 * row_length_;
  float* const rows = &slices_[y_ * window_side * stride];
  std::ranges::copy(first, rows + z_ % window_side * stride);
  std::ranges::copy(second, rows + z_ % window_side * stride + row_length_);
  sum_moments<window_side>(rows, rows + row_length_, stride, row_length_, sums);
}

void Similarity::add_windows() {
  const std::size_t length = moments * row_length_, margin = (window_side - 1) * channels_;
  sum_windows(sums_along_z_.data(), length, length, sums_along_y_.data());
  sum_windows(sums_along_y_.data(), channels_, length - margin, sums_.data());

  const auto samples = static_cast<double>(window_side * window_side * window_depth_);
  const double per_sample = 1 / samples, per_freedom = 1 / (samples - 1);
  const double c1 = std::pow(mean_stabiliser * data_range_, 2), c2 = std::pow(deviation_stabiliser * data_range_, 2);
  double total = 0, windows = 0;
  for (std::size_t i = 0; i < row_length_ - margin; ++i) {
    const double mean_a = sums_[i] * per_sample, mean_b = sums_[row_length_ + i] * per_sample;
    const double squared_means = mean_a * mean_a + mean_b * mean_b, product_of_means = mean_a * mean_b;
    const double variances = (sums_[2 * row_length_ + i] - samples * squared_means) * per_freedom;
    const double covariance = (sums_[3 * row_length_ + i] - samples * product_of_means) * per_freedom;
    const double similarity =
        (2 * product_of_means + c1) * (2 * covariance + c2) / ((squared_means + c1) * (variances + c2));
    if (!std::isfinite(similarity)) continue;
    total += similarity;
    windows += 1;
  }
  total_ += total;
  windows_ += windows;
}

}  // namespace kiln::cli
