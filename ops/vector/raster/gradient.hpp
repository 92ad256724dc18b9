#pragma once

#include "ops/vector/path/geometry.hpp"

#include <kiln/engine/colour.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace kiln::contour {

struct Stop {
  float offset = 0;
  Colour colour;
};

/// What a gradient does before offset 0 and after offset 1.
enum class Spread : std::uint8_t { pad, reflect, repeat };

/// The circles of a radial gradient at offsets 0 and 1, which must differ. The first lies around the origin.
/// The greatest of the radii and the distance between the centres should be about 1.
struct Circles {
  double start_radius = 0;
  Point end_centre;
  double end_radius = 1;
};

/// Paint whose colour depends on the position. Between two stops, encoded sRGB values and alpha change evenly.
struct Gradient {
  /// There is at least one. Their offsets lie within 0 to 1, and never fall.
  std::shared_ptr<const std::vector<Stop>> stops;
  Spread spread = Spread::pad;
  /// From the gradient's own plane to the units of the path that it paints.
  Affine transform;
  /// Without them the gradient is linear, and the offset of a point is its x.
  std::optional<Circles> circles;
};

}  // namespace kiln::contour
