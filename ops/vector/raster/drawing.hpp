#pragma once

#include "ops/vector/path/path.hpp"
#include "ops/vector/path/stroke.hpp"
#include "ops/vector/raster/gradient.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace kiln::contour {

enum class FillRule : std::uint8_t { nonzero, evenodd };

/// Which winding numbers count as inside.
struct Interior {
  FillRule rule = FillRule::nonzero;
  bool inverted = false;

  /// The bits of a winding number that decide.
  int mask() const { return rule == FillRule::evenodd ? 1 : -1; }
  bool holds(int winding) const { return ((winding & mask()) != 0) != inverted; }
  /// What an edge between two winding numbers adds to the coverage on the side of the second: 1, -1 or 0.
  int role(int before, int after) const { return (holds(after) ? 1 : 0) - (holds(before) ? 1 : 0); }
};

/// A part of the plane: what a path encloses or, given a pen, what the pen covers along it.
struct Shape {
  std::shared_ptr<const Path> path;
  /// To pixels.
  Affine transform;
  Interior interior;
  std::shared_ptr<const Pen> pen;
};

/// Where it covers a whole pixel, that becomes `samples + (1 - alpha) * pixel`.
struct Paint {
  std::array<float, 4> samples{};
  float alpha = 1;

  friend bool operator==(const Paint&, const Paint&) = default;
};

/// Marks that are painted on transparency, and then laid over what came before as one.
struct Group {
  std::optional<std::size_t> parent;
  float opacity = 1;
  /// Which of the drawing's clips it shows through.
  std::optional<std::size_t> clip;
};

struct Mark {
  Shape shape;
  Paint paint;
  std::optional<std::size_t> group;
  /// If it is set, it is painted instead of `paint.samples`, with an opacity of `paint.alpha`.
  std::shared_ptr<const Gradient> gradient;
};

/// Shapes to paint in order. The marks of a group are consecutive, and a drawing with groups or gradients is in RGBA.
struct Drawing {
  /// How deep groups may nest.
  static constexpr std::size_t deepest = 32;

  std::vector<Mark> marks;
  std::vector<Group> groups;
  /// Each is the union of its shapes.
  std::vector<std::vector<Shape>> clips;
};

}  // namespace kiln::contour
