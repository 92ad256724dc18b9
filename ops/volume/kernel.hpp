#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace kiln::volume {

/// The weights of a convolution.
struct Kernel {
  using Size = std::array<int, 3>;

  /// A kernel with more weights than a cube of 256 is refused.
  static constexpr std::int64_t most_weights = std::int64_t{1} << 24;

  Size size{1, 1, 1};
  /// x runs fastest.
  std::vector<double> weights;

  double at(int x, int y, int z) const { return weights[(z * size[1] + y) * size[0] + x]; }
};

/// Throws Error when a kernel of these sides would be empty or too large.
Kernel::Size checked_size(std::int64_t x, std::int64_t y, std::int64_t z);

/// Reads "5x5x3"; "5x5" has one slice, and "5" is a cube.
std::array<std::int64_t, 3> parse_sides(std::string_view text);

/// The same for a kernel, checked.
Kernel::Size parse_size(std::string_view text);

/// Scales the weights so that they add up to 1. Throws Error when they add up to 0.
Kernel normalised(Kernel kernel);

/// Kernels whose convolutions, one after the other, give this one's: a line along each axis if it is their outer
/// product and that saves time, or else the kernel itself.
std::vector<Kernel> passes_of(const Kernel& kernel);

}  // namespace kiln::volume
