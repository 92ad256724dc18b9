#include "graph/chunked_source.hpp"

#include "graph/dag.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace kiln {
namespace {

void check_part(const ConstPixels& part, const Region& bounds, const Format& format) {
  check_view("source", part);
  if (part.format != format || !bounds.contains(part.region)) {
    throw Error(fmt::format("source: {} of {} is no part of {} of {}", to_string(part.region), to_string(part.format),
                            to_string(bounds), to_string(format)));
  }
  if (part.data == nullptr && !part.region.empty()) throw Error("source: a part's pixels are a null pointer");
}

/// A grid with a cut at every side of every part.
Grid grid_along(const Region& bounds, std::span<const ConstPixels> parts) {
  constexpr double most_tiles = 1 << 20;
  Grid::Cuts cuts;
  double tiles = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<std::int64_t>& along = cuts.at(axis);
    along = {axes_of(bounds)[axis].start, axes_of(bounds)[axis].end()};
    for (const ConstPixels& part : parts) {
      const Interval side = axes_of(part.region)[axis];
      if (!part.region.empty()) along.insert(along.end(), {side.start, side.end()});
    }
    std::ranges::sort(along);
    along.erase(std::unique(along.begin(), along.end()), along.end());
    tiles *= static_cast<double>(along.size() - 1);
  }
  if (tiles > most_tiles) throw Error("source: the sides of its parts cut it into more than 2^20 boxes");
  return Grid::cut_at(std::move(cuts));
}

}  // namespace

ChunkedSource::ChunkedSource(const Region& bounds, const Format& format, std::span<const ConstPixels> parts) {
  if (bounds.empty() || !bounds.bounded()) throw Error("source: an image in parts must be bounded, and not empty");
  for (const ConstPixels& part : parts) check_part(part, bounds, format);
  zero_row_ = {std::calloc(bounds.width, format.pixel_bytes()), std::free};
  if (!zero_row_) throw std::bad_alloc{};
  blank_ = {static_cast<std::byte*>(zero_row_.get()), bounds, format};

  grid_ = grid_along(bounds, parts);
  tiles_.resize(grid_.size());
  for (const ConstPixels& part : parts) {
    // A source's tiles are only ever read.
    const Pixels view{const_cast<std::byte*>(part.data), part.region, format, part.row_stride, part.slice_stride};
    grid_.for_each_tile(part.region, [&](std::size_t i) { tiles_[i].pixels = view.part(grid_.tile(i)); });
  }
  for (std::size_t i = 0; i < tiles_.size(); ++i) {
    if (tiles_[i].pixels.data != nullptr) continue;
    tiles_[i].pixels = blank_.part(grid_.tile(i));
    has_gaps_ = true;
  }
}

}  // namespace kiln
