#include "ops/transform/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::transform {
namespace {

/// The columns of a row, as real numbers, whose centres meet some conditions.
struct ColumnLimits {
  double low = -0x1p32, high = 0x1p32;

  void keep_not_negative(const Linear& value, std::int64_t y) {
    const double at_zero = value(0.5, static_cast<double>(y) + 0.5);
    if (value.x > 0) low = std::max(low, -at_zero / value.x);
    if (value.x < 0) high = std::min(high, -at_zero / value.x);
    if (value.x == 0 && at_zero < 0) high = -0x1p33;
  }
};

}  // namespace

std::array<int, 2> samples_for(const Matrix& inverse, Sampler sampler) {
  const auto count = [&](double du, double dv) {
    return static_cast<int>(std::clamp<double>(std::sqrt(du * du + dv * dv), 1, most_samples(sampler)));
  };
  return {count(inverse.u.x, inverse.v.x), count(inverse.u.y, inverse.v.y)};
}

bool may_reduce(const Matrix& inverse) {
  constexpr double rounding = 1e-9;
  const Linear &u = inverse.u, &v = inverse.v;
  const double largest_singular_value = (std::hypot(u.x + v.y, u.y - v.x) + std::hypot(u.x - v.y, u.y + v.x)) / 2;
  return !inverse.is_affine() || largest_singular_value > 1 + rounding;
}

Rectangle rectangle_of(const Region& region) {
  return {static_cast<double>(region.x), static_cast<double>(region.y), static_cast<double>(region.right()),
          static_cast<double>(region.bottom())};
}

Region pixels_around(const Rectangle& rectangle, const Region& like) {
  const auto whole = [](double at) {
    return static_cast<std::int64_t>(std::clamp<double>(at, -Region::limit, Region::limit));
  };
  const std::int64_t x = whole(std::floor(rectangle.left)), y = whole(std::floor(rectangle.top));
  return {x, y, like.z, whole(std::ceil(rectangle.right)) - x, whole(std::ceil(rectangle.bottom)) - y, like.depth};
}

Interval Coverage::in_row(std::int64_t y, Interval within) const {
  const auto& [u, v, w] = inverse;
  const Linear one{.constant = 1};
  ColumnLimits row;
  for (const Linear& inside :
       {u - near_input.left * w, near_input.right * w - u, v - near_input.top * w, near_input.bottom * w - v}) {
    row.keep_not_negative(inside, y);
  }
  row = {std::floor(row.low), std::ceil(row.high)};
  row.keep_not_negative(w - horizon_margin(inverse) * one, y);
  row.keep_not_negative(one - near_z * w, y);

  const auto column = [&](double x, std::int64_t least) {
    return static_cast<std::int64_t>(std::clamp(x, static_cast<double>(least), static_cast<double>(within.end())));
  };
  const std::int64_t first = column(std::ceil(row.low), within.start);
  return Interval::between(first, column(std::floor(row.high) + 1, first));
}

double horizon_margin(const Matrix& inverse) { return std::abs(inverse.w.x) + std::abs(inverse.w.y); }

}  // namespace kiln::transform
