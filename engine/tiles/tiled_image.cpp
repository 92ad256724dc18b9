#include "engine/tiles/tiled_image.hpp"

#include "engine/tiles/pool.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <cstring>

namespace kiln {

Tile host_tile(Pool& pool, const Region& region, const Format& format) {
  const std::size_t bytes = region.pixels() * format.pixel_bytes();
  std::shared_ptr<void> memory = pool.take(bytes);
  if (poisons_buffers()) std::memset(memory.get(), poison_byte, bytes);
  return {Pixels::packed(static_cast<std::byte*>(memory.get()), region, format), memory};
}

bool is_packed(const ConstPixels& pixels) {
  const ConstPixels packed = ConstPixels::packed(pixels.data, pixels.region, pixels.format);
  return pixels.row_stride == packed.row_stride &&
         (pixels.region.depth == 1 || pixels.slice_stride == packed.slice_stride);
}

void copy_pixels(const ConstPixels& from, const Pixels& to) {
  constexpr std::int64_t bytes_per_thread = 256 << 10;
  if (to.region.empty()) return;
  const auto row_bytes = static_cast<std::int64_t>(to.row_bytes());
  const std::int64_t height = to.region.height, rows = height * to.region.depth;
  const std::int64_t share = divide_up(bytes_per_thread, row_bytes);
  parallel_for(divide_up(rows, share), [&](std::size_t index) {
    const std::int64_t first = static_cast<std::int64_t>(index) * share;
    for (std::int64_t row = first; row < std::min(first + share, rows); ++row) {
      const std::int64_t y = row % height, z = row / height;
      std::memcpy(to.row(to.region.y + y, to.region.z + z), from.row(from.region.y + y, from.region.z + z), row_bytes);
    }
  });
}

}  // namespace kiln
