#include "ops/vector/raster/drawing_outlines.hpp"

#include "ops/vector/raster/edges.hpp"
#include "ops/vector/raster/share_out.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::contour {
namespace {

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

DrawingOutlines::DrawingOutlines(const Drawing& drawing, const Region& window) {
  std::vector<const Shape*> shapes;
  for (const Mark& mark : drawing.marks) shapes.push_back(&mark.shape);
  for (const auto& clip : drawing.clips) {
    clip_starts_.push_back(shapes.size());
    for (const Shape& shape : clip) shapes.push_back(&shape);
  }
  clip_starts_.push_back(shapes.size());

  outlines_.resize(shapes.size());
  const std::vector<std::size_t> order = order_of_work(shapes);
  EdgeLimit limit;
  share_out(order.size(), [&] {
    return [&](std::size_t i) { outlines_[order[i]] = Outline{*shapes[order[i]], window, limit}; };
  });
  index_marks(drawing.marks.size(), static_cast<int>(window.height / tile_side));
}

/// This is a counting sort, which fills each band from its end.
void DrawingOutlines::index_marks(std::size_t marks, int bands) {
  const auto for_each_backwards = [&](const auto& visit) {
    CancellationCheck check;
    for (auto mark = static_cast<std::uint32_t>(marks); mark-- > 0;) {
      for (const int band : outlines_[mark].bands()) {
        if (band >= 0 && band < bands) visit(mark, band);
      }
      check.after(std::ssize(outlines_[mark].bands()));
    }
  };
  band_starts_.resize(bands + 1);
  for_each_backwards([&](std::uint32_t /*mark*/, int band) { ++band_starts_[band]; });
  std::partial_sum(band_starts_.begin(), band_starts_.end(), band_starts_.begin());
  marks_by_band_.resize(band_starts_.back());
  for_each_backwards([&](std::uint32_t mark, int band) { marks_by_band_[--band_starts_[band]] = mark; });
}

}  // namespace kiln::contour
