#pragma once

#include <cstdint>
#include <span>

namespace kiln::cli {

/// The errors between the samples of two images. Only pairs of finite samples have one.
class Differences {
public:
  void add(std::span<const double> first, std::span<const double> second);

  double largest() const { return largest_; }
  /// How many samples came before the first that has the largest error.
  std::uint64_t place_of_largest() const { return place_of_largest_; }
  /// Of the errors' sizes.
  double mean() const { return finite_ == 0 ? 0 : sum_ / static_cast<double>(finite_); }
  /// In decibels. It is infinite if there is no error.
  double peak_signal_to_noise(double data_range) const;

  std::uint64_t samples() const { return samples_; }
  /// The samples that are not the same. NaN is the same as NaN.
  std::uint64_t differing() const { return differing_ + unmatched_; }
  /// Those of them that are NaN or infinite in either image, which no tolerance allows.
  std::uint64_t unmatched() const { return unmatched_; }

private:
  double largest_ = 0, sum_ = 0, squares_ = 0;
  std::uint64_t samples_ = 0, finite_ = 0, differing_ = 0, unmatched_ = 0, place_of_largest_ = 0;
};

}  // namespace kiln::cli
