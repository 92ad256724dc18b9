#pragma once

#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kiln::volume {

/// What one pass over some weights tells of them.
struct WeightTotals {
  explicit WeightTotals(std::span<const double> weights);

  double sum = 0;
  /// The sum of their magnitudes, and the greatest of those.
  double magnitude = 0, largest = 0;
  std::int64_t non_zero = 0;

  /// The sum of the magnitudes of the negative weights.
  double negative() const { return (magnitude - sum) / 2; }
  /// Whether a float can hold each weight, and none is NaN.
  bool are_finite() const;
};

/// The weights of a convolution.
class Kernel {
public:
  using Size = std::array<int, 3>;

  /// A kernel with more weights than a cube of 256 is refused.
  static constexpr std::int64_t most_weights = std::int64_t{1} << 24;

  /// In the weights, x runs fastest.
  Kernel(const Size& size, std::vector<double> weights)
      : size_(size), weights_(std::move(weights)), totals_(weights_) {}

  const Size& size() const { return size_; }
  std::span<const double> weights() const { return weights_; }
  const WeightTotals& totals() const { return totals_; }

  double at(int x, int y, int z) const { return weights_[(z * size_[1] + y) * size_[0] + x]; }
  std::span<const double> slice(int z) const {
    const std::size_t count = weights_.size() / size_[2];
    return weights().subspan(z * count, count);
  }

  /// With the weights scaled so that they add up to 1. Throws Error when they add up to 0.
  Kernel normalised() &&;
  /// The same convolution, with a zero after the weights along each even side. The middle weight is then its centre.
  Kernel with_odd_sides() const;
  /// With the weights in reverse order. If the sides are odd, its convolution is the correlation with this kernel.
  Kernel flipped() const { return {size_, {weights_.rbegin(), weights_.rend()}}; }

private:
  Size size_;
  std::vector<double> weights_;
  WeightTotals totals_;
};

/// The input that a kernel of this size reads for a region of results.
Region input_for(const Kernel::Size& size, const Region& results);

/// Throws Error when a kernel of these sides would be empty or too large.
Kernel::Size checked_size(std::int64_t x, std::int64_t y, std::int64_t z);

/// What may stand between the sides of a size.
inline constexpr std::string_view side_separators = "xX×*, \t\r\n";

/// Reads "5x5x3"; "5x5" has one slice, and "5" is a cube.
std::array<std::int64_t, 3> parse_sides(std::string_view text);

/// The same for a kernel, checked.
Kernel::Size parse_size(std::string_view text);

/// A line along each axis, whose convolutions, one after the other, give this kernel's. There are none unless it is
/// their outer product and they save time.
std::vector<Kernel> separated(const Kernel& kernel);

}  // namespace kiln::volume
