#include "engine/compute/flat_areas.hpp"

#include <algorithm>
#include <cstring>

namespace kiln {
namespace {

/// Repeats the first pixel of a run over the rest.
void repeat_first_pixel(std::byte* run, std::size_t pixel_bytes, std::size_t pixels) {
  const std::size_t bytes = pixels * pixel_bytes;
  for (std::size_t done = pixel_bytes; done < bytes; done *= 2)
    std::memcpy(run + done, run, std::min(done, bytes - done));
}

}  // namespace

void FlatAreas::add(const Region& part, std::span<const float> pixel) {
  if (part.empty()) return;
  for (std::int64_t z = part.z; z < part.back(); ++z) {
    areas_.push_back({{part.x, part.y, z, part.width, part.height, 1}, samples_.size()});
  }
  samples_.insert(samples_.end(), pixel.begin(), pixel.end());
}

void FlatAreas::write_into(const Floats& output) const {
  const std::size_t pixel_bytes = output.channels * sizeof(float);
  for (const Area& area : areas_) {
    const Region& part = area.region;
    auto* const first_row = reinterpret_cast<std::byte*>(output.at(part.x, part.y, part.z));
    std::memcpy(first_row, pixel_of(area), pixel_bytes);
    repeat_first_pixel(first_row, pixel_bytes, part.width);
    for (std::int64_t y = part.y + 1; y < part.bottom(); ++y) {
      std::memcpy(output.at(part.x, y, part.z), first_row, part.width * pixel_bytes);
    }
  }
}

void FlatAreas::convert(const Floats& output, Converter& converter, OutputWriter& writer, Scratch& scratch) {
  const Region& whole = output.region;
  const std::size_t pixel_bytes = converter.conversion().to().pixel_bytes();
  // The flat parts of this row stay as they are for as long as their areas last.
  std::byte* const pixels = scratch.bytes(whole.width * pixel_bytes);
  std::ranges::sort(areas_, {}, [](const Area& area) { return area.region.x; });
  for (std::int64_t z = whole.z; z < whole.back(); ++z) {
    for (std::int64_t y = whole.y, next_change = y; y < whole.bottom(); ++y) {
      const Region row{whole.x, y, z, whole.width, 1, 1};
      if (y == next_change) next_change = begin_rows(row, converter, pixels);
      for (const auto& [x, width] : gaps_) {
        converter(reinterpret_cast<const std::byte*>(output.at(x, y, z)), pixels + (x - whole.x) * pixel_bytes, width);
      }
      writer.copy(pixels, row);
    }
  }
}

/// Finds the gaps of a row, and paints the areas that start in it. Returns the next row at which any starts or ends.
std::int64_t FlatAreas::begin_rows(const Region& row, Converter& converter, std::byte* pixels) {
  const std::size_t pixel_bytes = converter.conversion().to().pixel_bytes();
  std::int64_t x = row.x, next_change = INT64_MAX;
  gaps_.clear();
  for (const Area& area : areas_) {
    const Region& part = area.region;
    if (part.z != row.z || part.bottom() <= row.y) continue;
    next_change = std::min(next_change, part.y > row.y ? part.y : part.bottom());
    if (part.y > row.y) continue;
    if (x < part.x) gaps_.emplace_back(x, part.x - x);
    x = part.right();
    if (part.y < row.y) continue;
    std::byte* const run = pixels + (part.x - row.x) * pixel_bytes;
    converter(pixel_of(area), run, 1);
    repeat_first_pixel(run, pixel_bytes, part.width);
  }
  if (x < row.right()) gaps_.emplace_back(x, row.right() - x);
  return next_change;
}

}  // namespace kiln
