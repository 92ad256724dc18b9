#include "ops/transform/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::transform {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Linear cross_product(const Linear& a, const Linear& b) {
  return {a.y * b.constant - a.constant * b.y, a.constant * b.x - a.x * b.constant, a.x * b.y - a.y * b.x};
}

}  // namespace

Matrix Matrix::rotation(double degrees) {
  const double angle = degrees * (std::numbers::pi / 180);
  return {{std::cos(angle), std::sin(angle), 0}, {-std::sin(angle), std::cos(angle), 0}};
}

bool Matrix::keeps_grid() const {
  const auto steps_by_one = [](const Linear& row) {
    return row.x * row.y == 0 && std::abs(row.x + row.y) == 1 && row.constant == std::round(row.constant);
  };
  return is_affine() && steps_by_one(u) && steps_by_one(v) && u.x * v.x + u.y * v.y == 0;
}

double Matrix::largest() const {
  double most = 0;
  for (const Linear& row : {u, v, w}) {
    for (const double entry : {row.x, row.y, row.constant}) {
      most = std::isnan(entry) ? infinity : std::max(most, std::abs(entry));
    }
  }
  return most;
}

Matrix Matrix::snapped() const {
  const auto snap = [](double entry) {
    return std::abs(entry - std::round(entry)) < 1e-10 ? std::round(entry) : entry;
  };
  const auto snap_row = [&](const Linear& row) { return Linear{snap(row.x), snap(row.y), snap(row.constant)}; };
  return {snap_row(u), snap_row(v), snap_row(w)};
}

std::optional<Matrix> Matrix::inverse() const {
  const Linear first = cross_product(v, w), second = cross_product(w, u), third = cross_product(u, v);
  // How this rounds decides how many samples a reduction by exactly 2, 3 or 4 takes. A reciprocal agrees with GEGL.
  const double share = 1 / (u.x * first.x + u.y * first.y + u.constant * first.constant);
  Matrix back{share * Linear{first.x, second.x, third.x}, share * Linear{first.y, second.y, third.y},
              share * Linear{first.constant, second.constant, third.constant}};
  if (is_affine()) back.w = w;
  // Kernels must be able to hold its entries, times a coordinate, in floats.
  return back.largest() < 1e20 ? std::optional{back} : std::nullopt;
}

std::optional<Rectangle> Matrix::image_of(const Rectangle& area, double least_w) const {
  Rectangle image{infinity, infinity, -infinity, -infinity};
  const auto add = [&](double x, double y, double depth) {
    const double across = u(x, y) / depth, down = v(x, y) / depth;
    image = {std::min(image.left, across), std::min(image.top, down), std::max(image.right, across),
             std::max(image.bottom, down)};
  };
  const std::array xs{area.left, area.right, area.right, area.left}, ys{area.top, area.top, area.bottom, area.bottom};
  for (std::size_t from = 0; from < 4; ++from) {
    const std::size_t to = (from + 1) % 4;
    const double here = w(xs[from], ys[from]), there = w(xs[to], ys[to]);
    if (here >= least_w) add(xs[from], ys[from], here);
    if ((here >= least_w) == (there >= least_w)) continue;
    const double share = (least_w - here) / (there - here);
    add(std::lerp(xs[from], xs[to], share), std::lerp(ys[from], ys[to], share), least_w);
  }
  return image.left <= image.right && image.top <= image.bottom ? std::optional{image} : std::nullopt;
}

Matrix operator*(const Matrix& outer, const Matrix& inner) {
  const auto times_inner = [&](const Linear& row) {
    return row.x * inner.u + row.y * inner.v + row.constant * inner.w;
  };
  return {times_inner(outer.u), times_inner(outer.v), times_inner(outer.w)};
}

}  // namespace kiln::transform
