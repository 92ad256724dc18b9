#pragma once

#include "ops/vector/raster/paint.hpp"

namespace kiln::contour {

/// Paints a part of one tile. It blends the layers in the processor's cache, and writes the result once.
/// The layers must be more than a plain colour.
void paint_tile(const TileMap& map, std::span<const Layer> layers, const Region& part, const Canvas& canvas);

/// Whether nothing that lies below a tile's first layer shows, so that the layer is just a colour.
bool is_plain_colour(const TileMap& map, const Layer& first, const Canvas& canvas);

}  // namespace kiln::contour
