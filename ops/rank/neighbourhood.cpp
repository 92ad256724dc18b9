#include "ops/rank/neighbourhood.hpp"

#include <kiln/engine/error.hpp>

#include <cstdlib>

namespace kiln::rank {
namespace {

/// In integers, so that no rounding decides about a pixel on the surface.
bool shape_holds(Shape shape, const Triple& size, const Triple& point) {
  if (shape == Shape::box) return true;
  const std::int64_t radius = std::int64_t{size[0]} * size[1] * size[2];
  std::int64_t sum = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t distance = std::abs(2 * point[axis] + 1 - size[axis]) * (radius / size[axis]);
    sum += shape == Shape::ball ? distance * distance : distance;
  }
  return sum <= (shape == Shape::ball ? radius * radius : radius);
}

/// The first pixel of a line that the shape holds, or one past the line's middle if there is none.
int first_inside(Shape shape, const Triple& size, int y, int z) {
  int low = 0, high = (size[0] + 1) / 2;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (shape_holds(shape, size, {middle, y, z})) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace

Neighbourhood::Neighbourhood(Shape shape, const Triple& size) : shape_(shape), size_(size) {
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      const int first = first_inside(shape, size, y, z);
      lines_.push_back({first, std::max(size[0] - 2 * first, 0)});
      count_ += lines_.back().length;
    }
  }
  if (count_ == 0) throw Error("a shape of this size holds no pixel: make its sides odd, or longer");
}

std::vector<Triple> Neighbourhood::points() const {
  std::vector<Triple> all;
  for (int z = 0; z < size_[2]; ++z) {
    for (int y = 0; y < size_[1]; ++y) {
      for (int i = 0; i < line(y, z).length; ++i) all.push_back({line(y, z).start + i, y, z});
    }
  }
  return all;
}

std::vector<Triple> Neighbourhood::rear(std::size_t axis) const {
  std::vector<Triple> face = points();
  std::erase_if(face, [&](Triple behind) {
    if (--behind[axis] < 0) return false;
    const Span span = line(behind[1], behind[2]);
    return behind[0] >= span.start && behind[0] < span.end();
  });
  return face;
}

Region Neighbourhood::around(const Region& centres, bool reflected) const {
  const auto before = [&](std::size_t axis) { return (size_[axis] - (reflected ? 1 : 0)) / 2; };
  return {centres.x - before(0),        centres.y - before(1),         centres.z - before(2),
          centres.width + size_[0] - 1, centres.height + size_[1] - 1, centres.depth + size_[2] - 1};
}

}  // namespace kiln::rank
