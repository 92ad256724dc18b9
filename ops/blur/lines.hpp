#pragma once

#include <kiln/engine/interval.hpp>
#include <kiln/engine/view.hpp>

#include <cstdint>
#include <type_traits>

namespace kiln::blur {

enum class Axis : std::uint8_t { x, y };

constexpr Interval interval_of(const Region& region, Axis axis) {
  return axis == Axis::x ? Interval{region.x, region.width} : Interval{region.y, region.height};
}

constexpr Region with_interval(Region region, Axis axis, const Interval& interval) {
  (axis == Axis::x ? region.x : region.y) = interval.start;
  (axis == Axis::x ? region.width : region.height) = interval.length;
  return region;
}

constexpr std::int64_t divide_down(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// Calls `use(width)` with the number of channels as a constant, so that loops over them unroll.
template <class Use>
void with_channels(int channels, const Use& use) {
  if (channels == 1) use(std::integral_constant<std::size_t, 1>{});
  if (channels == 2) use(std::integral_constant<std::size_t, 2>{});
  if (channels == 3) use(std::integral_constant<std::size_t, 3>{});
  if (channels == 4) use(std::integral_constant<std::size_t, 4>{});
}

/// A picture as a sequence along an axis, so that one loop serves both. Along y the elements are its rows, and along x
/// the pixels of one row.
template <class Float>
class Line {
public:
  explicit Line(const BasicFloats<Float>& image)
      : data_(image.data), start_(image.region.y), stride_(image.row_stride) {}
  Line(const BasicFloats<Float>& image, std::int64_t y, std::size_t channels)
      : data_(image.row(y)), start_(image.region.x), stride_(static_cast<std::ptrdiff_t>(channels)) {}

  Float* operator[](std::int64_t at) const { return data_ + (at - start_) * stride_; }

private:
  Float* data_;
  std::int64_t start_;
  std::ptrdiff_t stride_;
};

/// A sum of elements of a Line, in memory that the caller lends.
template <class Width>
struct Sum {
  float* floats;
  Width width;

  void clear() const {
    for (std::size_t i = 0; i < width; ++i) floats[i] = 0;
  }
  void add(const float* element) const {
    for (std::size_t i = 0; i < width; ++i) floats[i] += element[i];
  }
  void scale(float factor) const {
    for (std::size_t i = 0; i < width; ++i) floats[i] *= factor;
  }
  void copy_to(float* element) const {
    for (std::size_t i = 0; i < width; ++i) element[i] = floats[i];
  }
};

}  // namespace kiln::blur
