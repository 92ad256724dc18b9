#pragma once

#include <kiln/engine/op.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace kiln::brush {

/// One touch of a brush. Its centre is kept as a pixel and an offset from that pixel's middle, so that floats serve at
/// any distance from the origin.
struct Dab {
  std::int32_t x, y;
  float offset_x, offset_y;

  /// Pixel (0, 0) spans 0 to 1 along each axis. The position must lie within `Region::limit`.
  static Dab at(double x, double y) {
    return {static_cast<std::int32_t>(std::floor(x)), static_cast<std::int32_t>(std::floor(y)),
            static_cast<float>(x - std::floor(x) - 0.5), static_cast<float>(y - std::floor(y) - 0.5)};
  }
};

struct Brush {
  double radius = 1;
  /// The share of the radius that has full strength. From there the strength falls with the square of the distance.
  double hardness = 1;
  /// How much of what is still bare a dab covers at full strength.
  double flow = 1;
  /// A pixel that is wholly covered becomes `samples + (1 - alpha) * pixel`.
  std::array<float, 4> samples{};
  float alpha = 1;
};

/// Adds a step that paints dabs over each slice of an image. `output` has the format of the brush's samples.
Wire add_airbrush(Expansion& node, const Wire& image, const ImageInfo& output, const Brush& brush,
                  std::vector<Dab> dabs);

}  // namespace kiln::brush
