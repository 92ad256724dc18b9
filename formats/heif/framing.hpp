#pragma once

#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>

namespace kiln::io::heif {

/// The numerator and the denominator of a crop's width, its height, and its centre's offset along x and y.
using CleanAperture = std::array<std::uint32_t, 8>;

/// The most pixels that a picture may have. It is also libavif's limit.
inline constexpr std::int64_t most_pixels = std::int64_t{1} << 28;

/// Sums up a file's crops, turns and mirrorings as one crop of the stored pixels, followed by one orientation.
/// Each step applies to the picture as the steps before it left it.
class KILN_API Framing {
public:
  /// Throws Error if the picture is empty or too large.
  Framing(std::uint64_t width, std::uint64_t height);

  void crop(const CleanAperture& aperture);
  void turn_anticlockwise(int quarters);
  /// Axis 0 exchanges top and bottom, and 1 left and right. The first edition of the standard was read the other way
  /// round, and this is the meaning that it has since it was amended, in libheif, libavif and the browsers alike.
  void mirror(int axis);

  /// All the stored pixels, and those that are shown.
  const Region& stored() const { return stored_; }
  const Region& kept() const { return kept_; }
  /// EXIF's number.
  int orientation() const;

private:
  Region stored_, kept_;
  bool is_transposed_ = false, is_from_right_ = false, is_from_bottom_ = false;
};

}  // namespace kiln::io::heif
