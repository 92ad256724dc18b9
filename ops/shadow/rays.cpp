#include "ops/shadow/rays.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::shadow {
namespace {

/// Where pixel 0 of a row begins, counted in beams. That is at its bottom left corner.
double start_of_row(double slope, std::int64_t y) { return -slope * (static_cast<double>(y) + 0.5); }

/// The first of the pixels that beam 0 crosses in a row.
std::int64_t first_pixel_of(double slope, std::int64_t y) {
  return -static_cast<std::int64_t>(std::floor(start_of_row(slope, y))) - (pixels_of_beam - 1);
}

/// The share of a pixel's area that lies within this many beams of its start. It has a triangle at each end.
double area_within(double slope, double beams) {
  if (beams <= 0) return 0;
  if (beams < slope) return beams * beams / (2 * slope);
  if (beams <= 1) return beams - slope / 2;
  const double rest = 1 + slope - beams;
  return rest > 0 ? 1 - rest * rest / (2 * slope) : 1;
}

Crossing crossing_of(double slope, std::int64_t y, std::int64_t first_beam) {
  Crossing crossing{.y = static_cast<std::int32_t>(y),
                    .x = static_cast<std::int32_t>(first_pixel_of(slope, y) + first_beam)};
  const double row_start = start_of_row(slope, y), start = row_start - std::floor(row_start);
  // A pixel shades the rays whose middle it covers.
  const double first_shaded = std::floor(start * rays_of_beam + 0.5);
  const double end_shaded = std::floor((start + 1 + slope) * rays_of_beam + 0.5);
  double area_before = 0;
  for (int ray = 0; ray < pixels_of_beam * rays_of_beam; ++ray) {
    // A pixel is the last one of its first beam.
    const int pixel = pixels_of_beam - 1 - ray / rays_of_beam;
    const double area = area_within(slope, (ray + 1.0) / rays_of_beam - start);
    crossing.shades[pixel][ray % rays_of_beam] = ray >= first_shaded && ray < end_shaded ? 1 : 0;
    crossing.areas[pixel][ray % rays_of_beam] = static_cast<float>(area - area_before);
    area_before = area;
  }
  return crossing;
}

Interval beams_through(double slope, const Region& region) {
  return Interval::between(region.x - (pixels_of_beam - 1) - first_pixel_of(slope, region.bottom() - 1),
                           region.right() - first_pixel_of(slope, region.y));
}

}  // namespace

Beams::Beams(double slope, const Region& input, const Region& output) {
  const Interval from = beams_through(slope, input), to = beams_through(slope, output);
  const std::int64_t first = std::max(from.start, to.start);
  if (input.empty() || first >= std::min(from.end(), to.end())) return;
  count = std::min(from.end(), to.end()) - first;
  rows.reserve(input.height + output.height);
  for (std::int64_t y = input.y; y < std::min(input.bottom(), output.y); ++y)
    rows.push_back(crossing_of(slope, y, first));
  for (std::int64_t y = output.y; y < output.bottom(); ++y) rows.push_back(crossing_of(slope, y, first));
}

}  // namespace kiln::shadow
