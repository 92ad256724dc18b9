#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

#include <cstddef>
#include <type_traits>

namespace kiln {

/// Someone else's interleaved pixels in any format, addressed by absolute coordinates.
///
/// The pixels of a row are adjacent. Rows and slices may lie any multiple of the sample's size apart, backwards too,
/// but may not overlap.
template <class Byte>
struct BasicPixels {
  Byte* data = nullptr;  ///< The pixel at the region's corner, aligned for its sample type.
  Region region;
  Format format;
  std::ptrdiff_t row_stride = 0, slice_stride = 0;  ///< In bytes.

  /// A picture at the origin, from the plain pointer that another library holds. A `row_stride` of 0 means no gaps.
  static BasicPixels picture(std::conditional_t<std::is_const_v<Byte>, const void, void>* data, std::int64_t width,
                             std::int64_t height, const Format& format, std::ptrdiff_t row_stride = 0) {
    if (row_stride == 0) row_stride = static_cast<std::ptrdiff_t>(format.pixel_bytes()) * width;
    return {static_cast<Byte*>(data), {.width = width, .height = height}, format, row_stride, row_stride * height};
  }

  /// Pixels with no gap between rows or slices.
  static BasicPixels packed(Byte* data, const Region& region, const Format& format) {
    const auto row = static_cast<std::ptrdiff_t>(format.pixel_bytes()) * region.width;
    return {data, region, format, row, row * region.height};
  }

  /// The first byte of a pixel, which must lie in the region.
  Byte* at(std::int64_t x, std::int64_t y, std::int64_t z = 0) const {
    return data + (x - region.x) * static_cast<std::ptrdiff_t>(format.pixel_bytes()) + (y - region.y) * row_stride +
           (z - region.z) * slice_stride;
  }
  /// The first byte of a row.
  Byte* row(std::int64_t y, std::int64_t z = 0) const { return at(region.x, y, z); }
  /// Without the gap after it.
  std::size_t row_bytes() const { return format.pixel_bytes() * static_cast<std::size_t>(region.width); }

  /// The same memory, for a region that lies inside this one.
  BasicPixels part(const Region& inner) const {
    return {at(inner.x, inner.y, inner.z), inner, format, row_stride, slice_stride};
  }

  /// A view that can write serves as one that reads.
  operator BasicPixels<const Byte>() const requires(!std::is_const_v<Byte>) {
    return {data, region, format, row_stride, slice_stride};
  }
};

using Pixels = BasicPixels<std::byte>;
using ConstPixels = BasicPixels<const std::byte>;

/// Copies `from` into `to`, which has the same size and lies elsewhere, converting the format on this thread.
/// Integers are rounded to nearest and clamped. Between data and colour the numbers pass unchanged.
KILN_API void convert(const ConstPixels& from, const Pixels& to);

/// Interleaved floats as an op's `process()` sees them. Nothing outside the region may be touched.
template <class Float>
struct BasicFloats {
  Float* data = nullptr;  ///< The pixel at the region's corner.
  Region region;
  int channels = 0;
  std::ptrdiff_t row_stride = 0, slice_stride = 0;  ///< In floats.

  /// The first channel of a pixel, by its absolute coordinates.
  Float* at(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return data + (x - region.x) * channels + (y - region.y) * row_stride + (z - region.z) * slice_stride;
  }
  /// In the region's first slice, which is the only one unless the op is volumetric.
  Float* at(std::int64_t x, std::int64_t y) const { return at(x, y, region.z); }
  /// The first float of a row, which has `row_floats()` of them.
  Float* row(std::int64_t y, std::int64_t z) const { return at(region.x, y, z); }
  Float* row(std::int64_t y) const { return row(y, region.z); }
  std::size_t row_floats() const { return static_cast<std::size_t>(region.width * channels); }
};

using Floats = BasicFloats<float>;
using ConstFloats = BasicFloats<const float>;

}  // namespace kiln
