#pragma once

#include <kiln/engine/region.hpp>

#include <optional>
#include <span>
#include <vector>

namespace kiln::cli {

/// The mean structural similarity (SSIM) of Wang and others, with scikit-image's defaults: even weights over 7 pixels
/// along each axis, the sample covariance, and only windows that lie wholly inside. Each channel is taken by itself.
/// So is each slice, if there are fewer than 7. Windows that hold NaN or an infinity are left out.
class Similarity {
public:
  /// Only the region's size counts.
  Similarity(const Region& region, std::size_t channels, double data_range);

  /// The memory for the last slices of a volume, which is nearly all that it takes.
  static std::uint64_t bytes_for(const Region& region, std::size_t channels);

  /// Takes the same row of both images. The rows come in the order z, y.
  void add(std::span<const double> first, std::span<const double> second);

  /// Empty if there is no window.
  std::optional<double> mean() const;

private:
  void sum_along_z(std::span<const double> first, std::span<const double> second, double* sums);
  void add_windows();

  std::size_t height_, channels_, row_length_, window_depth_;
  double data_range_;
  std::size_t y_ = 0, z_ = 0;
  /// For each y, that row in each of the last slices: of the first image, and then of the second.
  std::vector<float> slices_;
  /// Rows of moments: their sums along z for each of the last rows, then those added up along y, and then along x.
  std::vector<double> sums_along_z_, sums_along_y_, sums_;
  double total_ = 0, windows_ = 0;
};

}  // namespace kiln::cli
