#include "engine/tiles/edges.hpp"

#include <algorithm>

namespace kiln {
namespace {

std::int64_t modulo(std::int64_t a, std::int64_t n) { return (a % n + n) % n; }

Interval between(std::int64_t a, std::int64_t b) { return {std::min(a, b), std::abs(b - a) + 1}; }

Interval axis_footprint(Interval wanted, Interval bounds, Edge edge) {
  const std::int64_t first = *edge_source(wanted.start, bounds, edge);
  const std::int64_t last = *edge_source(wanted.end() - 1, bounds, edge);
  if (edge == Edge::clamp) return between(first, last);
  if (wanted.length >= bounds.length) return bounds;
  if (edge == Edge::loop) return {first, wanted.length};

  // The interval is shorter than the image, so it is mirrored at most once. If it is, it reaches that side of the
  // image.
  const std::int64_t phase = modulo(wanted.start - bounds.start, 2 * bounds.length);
  if (phase % bounds.length + wanted.length <= bounds.length) return between(first, last);
  return phase < bounds.length ? between(std::min(first, last), bounds.end() - 1)
                               : between(bounds.start, std::max(first, last));
}

}  // namespace

std::array<float, 4> edge_pixel(Edge edge, const Format& format) {
  std::array<float, 4> pixel{};
  if (edge == Edge::white) pixel.fill(1);
  if (edge == Edge::black && format.has_alpha()) pixel.at(format.colours) = 1;
  return pixel;
}

std::optional<std::int64_t> edge_source(std::int64_t at, Interval bounds, Edge edge) {
  if (at >= bounds.start && at < bounds.end()) return at;
  if (is_constant(edge)) return std::nullopt;
  if (edge == Edge::clamp) return at < bounds.start ? bounds.start : bounds.end() - 1;
  if (edge == Edge::loop) return bounds.start + modulo(at - bounds.start, bounds.length);
  const std::int64_t phase = modulo(at - bounds.start, 2 * bounds.length);
  return bounds.start + std::min(phase, 2 * bounds.length - 1 - phase);
}

Region edge_footprint(const Region& wanted, const Region& bounds, Edge edge) {
  if (wanted.empty() || bounds.empty() || is_constant(edge) || bounds.contains(wanted)) {
    return intersection(wanted, bounds);
  }
  Axes footprint = axes_of(wanted);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    footprint[axis] = axis_footprint(footprint[axis], axes_of(bounds)[axis], edge);
  }
  return region_of(footprint);
}

std::vector<FootprintPart> footprint_parts(const Region& footprint, const Region& bounds) {
  if (footprint.empty()) return {};
  if (bounds.contains(footprint)) return {{footprint, footprint}};
  std::vector<FootprintPart> parts;
  for (const std::int64_t dz : {std::int64_t{0}, bounds.depth}) {
    for (const std::int64_t dy : {std::int64_t{0}, bounds.height}) {
      for (const std::int64_t dx : {std::int64_t{0}, bounds.width}) {
        const Region repeat{bounds.x + dx, bounds.y + dy, bounds.z + dz, bounds.width, bounds.height, bounds.depth};
        const Region place = intersection(footprint, repeat);
        if (place.empty()) continue;
        parts.push_back({{place.x - dx, place.y - dy, place.z - dz, place.width, place.height, place.depth}, place});
      }
    }
  }
  return parts;
}

}  // namespace kiln
