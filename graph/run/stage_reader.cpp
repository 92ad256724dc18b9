#include "graph/run/stage_reader.hpp"

#include "engine/tiles/grid.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// Cuts pixels into boxes of whole file tiles, each of which is enough work to be worth a thread.
Grid boxes_of_file_tiles(const Pixels& pixels, const Extent& file_tile) {
  constexpr std::int64_t least_bytes = 128 << 10;
  Extent box = file_tile;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t bytes = box[0] * box[1] * box[2] * static_cast<std::int64_t>(pixels.format.pixel_bytes());
    box.at(axis) *= std::min(divide_up(least_bytes, bytes), divide_up(extent_of(pixels.region).at(axis), box.at(axis)));
  }
  return {pixels.region, box};
}

}  // namespace

void StageReader::read(Stream& stream, const Pixels& tile) {
  Reader& reader = opened(stream);
  if (stream.tile_size()) {
    const Grid boxes = boxes_of_file_tiles(tile, *stream.tile_size());
    parallel_for(boxes.size(), [&](std::size_t i) { reader.read(tile.part(boxes.tile(i))); });
  } else {
    reader.read(tile);
  }
  const std::scoped_lock lock{mutex_};
  if (--tiles_left_ == 0) reader_.reset();
}

Reader& StageReader::opened(Stream& stream) {
  const std::scoped_lock lock{mutex_};
  if (!reader_) reader_ = stream.open();
  return *reader_;
}

}  // namespace kiln
