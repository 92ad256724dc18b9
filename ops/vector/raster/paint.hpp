#pragma once

#include "ops/vector/raster/tile_map.hpp"

#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>

#include <functional>
#include <span>

namespace kiln::contour {

/// Where the CPU paints.
struct Canvas {
  /// What lies below, in the channels of the output. Null stands for transparency.
  const ConstFloats* input = nullptr;
  Floats output;
  /// Those of the drawing's gradients.
  std::span<const Segment> segments;
  /// `scratch_floats` of them, aligned to 64 bytes.
  std::span<float> scratch;
  Simd simd = Simd::baseline;
  /// Gives a part of the output one colour.
  std::function<void(const Region& part, const Paint& paint)> flood;

  /// A tile of four channels for each depth of group.
  static constexpr std::size_t scratch_floats = (Drawing::deepest + 1) * 4 * tile_side * tile_side;
};

/// Writes every pixel of a part of the canvas, which need not lie within the map's window.
void paint(const TileMap& map, const Region& part, const Canvas& canvas);

}  // namespace kiln::contour
