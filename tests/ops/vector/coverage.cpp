#include "tests/ops/vector/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace kiln::test {
namespace {

/// The part on one side of a line along an axis.
Outline half_of(const Outline& outline, std::size_t axis, double at, double side) {
  Outline kept;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Corner a = outline[i], b = outline[(i + 1) % outline.size()];
    const double from = (a[axis] - at) * side, to = (b[axis] - at) * side;
    if (from >= 0) kept.push_back(a);
    if (from * to >= 0) continue;
    const double t = from / (from - to);
    kept.push_back({a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])});
  }
  return kept;
}

/// Where a level line crosses the outlines, and in which direction, from left to right.
std::vector<std::pair<double, int>> crossings_at(double y, const std::vector<Outline>& outlines) {
  std::vector<std::pair<double, int>> crossings;
  for (const Outline& outline : outlines) {
    const double* a = outline.back().data();
    for (const Corner& corner : outline) {
      const double* b = corner.data();
      if ((a[1] <= y) != (b[1] <= y)) {
        crossings.emplace_back(a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1]), a[1] < b[1] ? 1 : -1);
      }
      a = b;
    }
  }
  std::sort(crossings.begin(), crossings.end());
  return crossings;
}

}  // namespace

std::string path_data(const std::vector<Outline>& outlines) {
  std::string d;
  for (const Outline& outline : outlines) {
    d += 'M';
    for (const Corner& corner : outline) d += fmt::format(" {},{}", corner[0], corner[1]);
    d += 'Z';
  }
  return d;
}

Outline random_outline(int corners, const Region& region, unsigned seed) {
  std::mt19937 random{seed};
  const auto within = [&](double start, double size) { return start - 2 + (size + 4) * std::ldexp(random(), -32); };
  Outline outline(corners);
  for (Corner& corner : outline) corner = {within(region.x, region.width), within(region.y, region.height)};
  return outline;
}

Node white_on_black(const Region& region, const std::string& d, std::vector<Argument> arguments) {
  arguments.emplace_back("d", d);
  arguments.emplace_back("color", "white");
  return Graph{}.source(flat_image(region, grey, {0})).then("contour-fill", arguments);
}

Image exact_coverage(const Region& region, const Outline& outline) {
  return make_image(region, grey, [&](double x, double y, std::int64_t /*z*/, int /*channel*/) {
    const Outline part = half_of(half_of(half_of(half_of(outline, 0, x, 1), 0, x + 1, -1), 1, y, 1), 1, y + 1, -1);
    double twice = 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
      const Corner a = part[i], b = part[(i + 1) % part.size()];
      twice += (a[0] + b[0] - 2 * x) * (b[1] - a[1]);
    }
    return std::abs(twice) / 2;
  });
}

Image sampled_coverage(const Region& region, const std::vector<Outline>& outlines, bool even_odd, int lines) {
  std::vector<double> sums(region.pixels());
  for (int line = 0; line < region.height * lines; ++line) {
    int winding = 0;
    double from = 0;
    for (const auto& [x, direction] : crossings_at(region.y + (line + 0.5) / lines, outlines)) {
      const double to = std::clamp<double>(x - region.x, 0, region.width);
      if (even_odd ? winding % 2 != 0 : winding != 0) {
        for (int column = static_cast<int>(from); column < to; ++column) {
          sums[line / lines * region.width + column] += std::min(to, column + 1.0) - std::max<double>(from, column);
        }
      }
      from = to;
      winding += direction;
    }
  }
  return make_image(region, grey, [&](std::int64_t x, std::int64_t y, std::int64_t /*z*/, int /*channel*/) {
    return sums[(y - region.y) * region.width + x - region.x] / lines;
  });
}

double area_of(const Image& image) {
  const std::vector<float> all = values(image);
  const std::size_t channels = image.info().format.channels();
  double area = 0;
  for (std::size_t i = channels - 1; i < all.size(); i += channels) area += all[i];
  return area;
}

}  // namespace kiln::test
