#include "ops/vector/raster/drawing_outlines.hpp"

#include "ops/vector/raster/edges.hpp"
#include "ops/vector/raster/share_out.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace kiln::contour {
namespace {

/// Outlines are deferred if those of the small shapes would have more points than this, which is about 100 MB.
constexpr std::size_t most_points_kept = 1 << 23;

/// A box around a shape, in pixels. For a shape of many points, that is not worth finding, and it is the whole plane.
Box extent_of(const Shape& shape) {
  constexpr std::size_t most_points = 4096;
  if (likely_points(shape) > most_points || shape.interior.inverted) return Box::plane();
  const Box hull = shape.path->hull(shape.transform);
  const double margin = (shape.pen ? shape.pen->reach(shape.transform) : 0) + 2 * flatness;
  return std::isfinite(margin) ? hull.grown(margin) : Box::plane();
}

/// Whether its outline is so quick to make that it can be made a few times over.
bool is_small(const Shape& shape, const Box& extent) {
  constexpr double longest_side = 256;
  return extent.size().x <= longest_side && extent.size().y <= longest_side &&
         (!shape.pen || shape.pen->dashes.empty());
}

TileBox tiles_reached(const Box& box, const Region& window) {
  const auto tile = [](double from_corner, std::int64_t side) {
    return static_cast<int>(std::clamp(from_corner, 0.0, static_cast<double>(side)) / tile_side);
  };
  const Point corner{static_cast<double>(window.x), static_cast<double>(window.y)};
  const Point low = box.low - corner, beyond = box.high - corner + Point{tile_side, tile_side};
  return {tile(low.x, window.width), tile(low.y, window.height), tile(beyond.x, window.width),
          tile(beyond.y, window.height)};
}

/// Puts the largest shapes first. Any that started late would keep all other threads waiting.
std::vector<std::size_t> order_of_work(std::span<const Shape* const> shapes) {
  constexpr std::size_t most_sorted = 64;
  std::vector<std::size_t> order(shapes.size()), sizes(shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::transform(shapes, sizes.begin(), [](const Shape* shape) { return likely_points(*shape); });
  std::ranges::partial_sort(order, order.begin() + std::min(order.size(), most_sorted), std::greater{},
                            [&](std::size_t shape) { return sizes[shape]; });
  return order;
}

}  // namespace

DrawingOutlines::DrawingOutlines(const Drawing& drawing, const Region& window)
    : window_(window), of_marks_(drawing.marks.size()) {
  constexpr std::int64_t mark_operations = 300;
  std::vector<TileBox> boxes(drawing.marks.size());
  std::vector<std::uint32_t> kept, small;
  std::size_t small_points = 0;
  CancellationCheck check;
  for (std::uint32_t mark = 0; mark < drawing.marks.size(); ++mark) {
    check.after(mark_operations);
    const Shape& shape = drawing.marks[mark].shape;
    const Box extent = extent_of(shape);
    boxes[mark] = tiles_reached(extent, window);
    if (boxes[mark].empty()) continue;
    if (is_small(shape, extent)) {
      small.push_back(mark);
      small_points += likely_points(shape);
    } else {
      kept.push_back(mark);
    }
  }
  if (small_points > most_points_kept) {
    deferred_marks_ = small.size();
  } else {
    kept.insert(kept.end(), small.begin(), small.end());
  }
  make_outlines(drawing, kept);
  index_marks(boxes);
}

/// Makes those of some marks, and those of all clips.
void DrawingOutlines::make_outlines(const Drawing& drawing, std::span<const std::uint32_t> marks) {
  std::vector<const Shape*> shapes;
  for (const auto& clip : drawing.clips) {
    clip_starts_.push_back(shapes.size());
    for (const Shape& shape : clip) shapes.push_back(&shape);
  }
  clip_starts_.push_back(shapes.size());
  of_clips_.resize(shapes.size());
  for (const std::uint32_t mark : marks) shapes.push_back(&drawing.marks[mark].shape);

  const std::vector<std::size_t> order = order_of_work(shapes);
  EdgeLimit limit;
  share_out(order.size(), [&] {
    return [&](std::size_t turn) {
      const std::size_t i = order[turn];
      Outline outline{*shapes[i], window_, limit};
      if (i < of_clips_.size()) {
        of_clips_[i] = std::move(outline);
      } else {
        of_marks_[marks[i - of_clips_.size()]] = std::make_unique<Outline>(std::move(outline));
      }
    };
  });
}

/// This is a counting sort, which fills each band from its end. There is a box for each mark.
void DrawingOutlines::index_marks(std::span<const TileBox> boxes) {
  const int bands = TileBox::all_of(window_).end_band;
  const auto for_each_backwards = [&](const auto& visit) {
    CancellationCheck check;
    for (auto mark = static_cast<std::uint32_t>(boxes.size()); mark-- > 0;) {
      const TileBox& box = boxes[mark];
      if (box.empty()) continue;
      const BandMark entry{mark, static_cast<std::uint16_t>(box.first_column),
                           static_cast<std::uint16_t>(box.end_column)};
      if (const Outline* outline = of_mark(mark)) {
        for (const int band : outline->bands()) {
          if (band >= 0 && band < bands) visit(entry, band);
        }
      } else {
        for (int band = box.first_band; band < box.end_band; ++band) visit(entry, band);
      }
      check.after(box.bands());
    }
  };
  band_starts_.resize(bands + 1);
  for_each_backwards([&](BandMark /*entry*/, int band) { ++band_starts_[band]; });
  std::partial_sum(band_starts_.begin(), band_starts_.end(), band_starts_.begin());
  marks_by_band_.resize(band_starts_.back());
  for_each_backwards([&](BandMark entry, int band) { marks_by_band_[--band_starts_[band]] = entry; });
}

}  // namespace kiln::contour
