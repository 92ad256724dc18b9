#pragma once

#include "ops/vector/raster/drawing.hpp"

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

// Gradients as both devices paint them.

namespace kiln::contour {

/// The offsets of a gradient from `start` up to `end`, over which its encoded RGBA values change evenly.
struct Segment {
  float start, end;
  std::array<float, 4> colour, slope;
};

/// A padded gradient's offsets are clamped to these, which keeps the two sides of a hard stop at 0 or 1 apart.
inline constexpr float least_offset = -1, greatest_offset = 2;
/// The offset of a point that a radial gradient does not reach. It lies in a transparent segment.
inline constexpr float no_offset = -2;

/// A gradient within one band of tiles.
struct Shading {
  /// If neither circle of a radial gradient lies within the other, it paints only the cone that touches both.
  enum class Form : std::uint8_t { linear, nested_circles, cone };

  /// Where a pixel's centre lies in the gradient's plane. The origin is that of the band's top pixel in the column
  /// `anchor`. Counting from there keeps the numbers small enough for floats, wherever the band lies.
  std::array<float, 2> origin, per_column, per_row;
  std::int32_t anchor;
  std::uint32_t first_segment, segment_count;

  /// The circle of offset t lies around `t * drift`, and has a radius of `start_radius + t * growth`.
  std::array<float, 2> drift;
  float start_radius, growth;
  /// Finding the circle through a point means solving a quadratic equation in t. These are its first coefficient, and
  /// the sign of the square root in the solution that is painted.
  float quadratic, root_sign;

  Form form;
  Spread spread;
  bool in_linear_light;
  /// It gives every point an alpha of 1.
  bool is_opaque;
};

/// The colours of all the gradients of a drawing. Gradients that share their stops share their segments.
class Ramps {
public:
  /// `light` is that of the drawing's paints.
  Ramps(const Drawing& drawing, Light light);

  std::span<const Segment> segments() const { return segments_; }

  /// For one of the drawing's marks that has a gradient.
  Shading shading_of(const Mark& mark, const Region& band) const;

private:
  /// The stops, and whether they repeat.
  using Key = std::pair<const std::vector<Stop>*, bool>;
  struct Ramp {
    std::uint32_t first_segment = 0, segment_count = 0;
    bool is_opaque = false;
  };

  static Key key_of(const Gradient& gradient) { return {gradient.stops.get(), gradient.spread == Spread::repeat}; }
  Ramp add_ramp(const std::vector<Stop>& stops, bool repeats);

  Light light_;
  std::map<Key, Ramp> ramps_;
  std::vector<Segment> segments_;
};

}  // namespace kiln::contour
