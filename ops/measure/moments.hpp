#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// What is known of one label so far. All of it is integers, so the order in which voxels are added does not matter.
// Each struct starts as zeros, and kernels/measure.cl has the same fields.

namespace kiln::measure {

/// Where a label's voxels are. Coordinates count from the corner of the image.
struct Shape {
  std::uint64_t voxels = 0;
  /// Of x, y and z.
  std::array<std::uint64_t, 3> sums{};
  /// The bounding box. The least coordinates are inverted, so that all six are updated by taking a maximum.
  std::array<std::uint32_t, 3> inverted_least{}, greatest{};
  std::uint32_t label = 0, padding = 0;

  /// Adds `length` voxels of a row.
  void add_run(std::uint32_t x, std::uint32_t y, std::uint32_t z, std::uint32_t length);
  void merge(const Shape& other);
};

/// The samples of one channel under a label. A NaN among them makes all three results NaN.
class Intensity {
public:
  /// Adds every `stride`th sample, starting with the first.
  void add(std::span<const float> samples, std::size_t stride);
  void merge(const Intensity& other);

  double least() const;
  double greatest() const;
  /// The double that is nearest to the exact sum.
  double sum() const;

private:
  void add_to_sum(std::size_t word, std::int64_t amount);

  /// Integers that are ordered as the floats are. The least is inverted, as in Shape.
  std::uint32_t inverted_least_ = 0, greatest_ = 0;
  /// The sum of the finite samples: a signed number in fixed point, with its low word first.
  std::array<std::uint32_t, 11> sum_{};
};

}  // namespace kiln::measure
