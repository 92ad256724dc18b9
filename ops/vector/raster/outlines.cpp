#include "ops/vector/raster/outlines.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>
#include <kiln/engine/parallel.hpp>

#include <atomic>
#include <utility>

namespace kiln::contour {
namespace {

std::vector<Polygon> polygons_of(const Shape& shape, const Box& visible) {
  if (shape.pen) return stroke(*shape.path, *shape.pen, shape.transform, visible);
  std::vector<Polygon> polygons;
  for (const Polyline& line : flatten(*shape.path, shape.transform, visible)) {
    Polygon& polygon = polygons.emplace_back();
    polygon.reserve(line.vertices.size());
    for (const Vertex& vertex : line.vertices) polygon.push_back(vertex.at);
  }
  return polygons;
}

}  // namespace

Outlines::Outlines(std::span<const Shape* const> shapes, const Region& window)
    : lines_(shapes.size()), bands_(window.height / tile_side) {
  std::atomic<std::size_t> count = 0;
  parallel_for(shapes.size(), [&](std::size_t shape) {
    lines_[shape] = lines_around(*shapes[shape], window);
    if ((count += lines_[shape].size()) > 100'000'000) throw Error("the shapes have more than 100 million edges");
  });
  refuse_if_too_long();
  CancellationCheck check;
  for (std::uint32_t shape = 0; shape < lines_.size(); ++shape) {
    for (std::uint32_t index = 0; index < lines_[shape].size(); ++index) {
      const Line& line = lines_[shape][index];
      for (auto band = line.top / steps_per_band; band * steps_per_band < line.bottom; ++band) {
        check.after(1);
        bands_[band].push_back({shape, index});
      }
    }
  }
}

std::vector<Outlines::Line> Outlines::lines_around(const Shape& shape, const Region& window) {
  const Point corner{static_cast<double>(window.x), static_cast<double>(window.y)};
  const Box box{corner, {static_cast<double>(window.right()), static_cast<double>(window.bottom())}};
  const auto steps = [&](Point point) -> std::int64_t { return std::llrint((point.y - corner.y) * steps_per_pixel); };

  std::vector<Line> lines;
  CancellationCheck check;
  // An inverted shape has a part in every band, which a line that winds nothing gives it.
  if (shape.interior.inverted) lines.push_back({0, 0, 0, window.height * steps_per_pixel, 0});
  for (Polygon& whole : polygons_of(shape, box)) {
    const Polygon polygon = clipped(std::move(whole), box);
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      check.after(1);
      const Point from = polygon[i], to = polygon[i + 1 == polygon.size() ? 0 : i + 1];
      const std::int64_t start = steps(from), end = steps(to);
      if (start < end) lines.push_back({from.x - corner.x, to.x - corner.x, start, end, 1});
      if (start > end) lines.push_back({to.x - corner.x, from.x - corner.x, end, start, -1});
    }
  }
  lines.shrink_to_fit();
  return lines;
}

void Outlines::refuse_if_too_long() const {
  constexpr double longest = 3e9;
  double pixels = 0;
  for (const auto& lines : lines_) {
    for (const Line& line : lines) {
      pixels += std::abs(line.x_bottom - line.x_top) + static_cast<double>(line.bottom - line.top) / steps_per_pixel;
    }
  }
  if (pixels > longest) {
    throw Error(
        fmt::format("the contours are {:.0f} million pixels long within the image, and the limit is {:.0f} million",
                    pixels / 1e6, longest / 1e6));
  }
}

std::vector<std::size_t> Outlines::shapes_in(std::size_t band) const {
  std::vector<std::size_t> shapes;
  for (const Entry entry : bands_[band]) {
    if (shapes.empty() || shapes.back() != entry.shape) shapes.push_back(entry.shape);
  }
  return shapes;
}

std::vector<BandEdge> Outlines::edges_in(std::size_t band, std::size_t shape) const {
  const auto entries =
      std::equal_range(bands_[band].begin(), bands_[band].end(), Entry{static_cast<std::uint32_t>(shape), 0},
                       [](Entry a, Entry b) { return a.shape < b.shape; });
  const auto band_top = static_cast<std::int64_t>(band) * steps_per_band;
  std::vector<BandEdge> edges;
  edges.reserve(entries.second - entries.first);
  for (auto entry = entries.first; entry != entries.second; ++entry) {
    const Line& line = lines_[shape][entry->line];
    const double slope = (line.x_bottom - line.x_top) / static_cast<double>(line.bottom - line.top);
    const auto x_at = [&](std::int64_t y) {
      return y == line.bottom ? line.x_bottom : line.x_top + slope * static_cast<double>(y - line.top);
    };
    const std::int64_t top = std::max(line.top, band_top), bottom = std::min(line.bottom, band_top + steps_per_band);
    edges.push_back(
        {x_at(top), x_at(bottom), static_cast<int>(top - band_top), static_cast<int>(bottom - band_top), line.winding});
  }
  return edges;
}

}  // namespace kiln::contour
