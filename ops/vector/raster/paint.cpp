#include "ops/vector/raster/paint.hpp"

#include "ops/vector/raster/paint_tile.hpp"
#include "ops/vector/raster/tile_box.hpp"

#include <algorithm>

namespace kiln::contour {
namespace {

void leave_unpainted(const Region& part, const Canvas& canvas) {
  if (part.empty()) return;
  if (canvas.input == nullptr) return canvas.flood(part, {});
  for (std::int64_t y = part.y; y < part.bottom(); ++y) {
    std::copy_n(canvas.input->at(part.x, y), part.width * canvas.output.channels, canvas.output.at(part.x, y));
  }
}

/// `part` lies within one run.
void paint_run(const TileMap& map, std::span<const Layer> layers, const Region& part, const Canvas& canvas) {
  if (layers.empty()) return leave_unpainted(part, canvas);
  if (layers.size() == 1 && is_plain_colour(map, layers[0], canvas)) {
    return canvas.flood(part, map.coats[layers[0].coat].paint);
  }
  for (std::int64_t x = part.x; x < part.right();) {
    const std::int64_t next = std::min(x + tile_side - (x - map.window.x) % tile_side, part.right());
    paint_tile(map, layers, {x, part.y, 0, next - x, part.height}, canvas);
    x = next;
  }
}

/// `part` lies within one band.
void paint_band(const TileMap& map, const Region& part, const Canvas& canvas) {
  const auto band = static_cast<std::size_t>((part.y - map.window.y) / tile_side);
  const Run* const end = &map.runs[map.bands[band + 1]];
  const auto start_of = [&](const Run& run) { return map.window.x + std::int64_t{run.first_column} * tile_side; };
  const Run* run =
      std::partition_point(&map.runs[map.bands[band]], end, [&](const Run& each) { return start_of(each) <= part.x; }) -
      1;
  for (std::int64_t x = part.x; x < part.right(); ++run) {
    const std::int64_t next = run + 1 == end ? part.right() : std::min(start_of(run[1]), part.right());
    paint_run(map, map.layers_of(*run), {x, part.y, 0, next - x, part.height}, canvas);
    x = next;
  }
}

}  // namespace

void paint(const TileMap& map, const Region& part, const Canvas& canvas) {
  const Region inner = intersection({part.x, part.y, 0, part.width, part.height}, map.window);
  if (inner.empty()) return leave_unpainted(part, canvas);
  leave_unpainted({part.x, part.y, 0, part.width, inner.y - part.y}, canvas);
  leave_unpainted({part.x, inner.y, 0, inner.x - part.x, inner.height}, canvas);
  leave_unpainted({inner.right(), inner.y, 0, part.right() - inner.right(), inner.height}, canvas);
  leave_unpainted({part.x, inner.bottom(), 0, part.width, part.bottom() - inner.bottom()}, canvas);
  for (std::int64_t y = rounded_out(inner, tile_side).y; y < inner.bottom(); y += tile_side) {
    paint_band(map, intersection(inner, {inner.x, y, 0, inner.width, tile_side}), canvas);
  }
}

}  // namespace kiln::contour
