#pragma once

// The sampler nohalo, for one channel. It first doubles the image's density with planes whose slopes make no new
// extremes. It then interpolates that lattice with a cubic whose derivatives are limited in the same spirit.
//
// It is mostly minima and maxima, so it uses the quick ones. Devices still agree beside a NaN: `gentler` passes over
// one in the outer pixels, and one in the inner 3x3 makes the result NaN.

#include <array>
#include <utility>

namespace kiln::nohalo {

/// A square of values, by row and then by column.
template <class F, std::size_t Side>
using Square = std::array<std::array<F, Side>, Side>;

/// The square of `value(column, row)`. It has no loop, so each index is a constant and the values can stay in
/// registers.
template <int Side, class Value>
auto square_of(const Value& value) {
  return [&]<int... Index>(std::integer_sequence<int, Index...>) {
    const auto row = [&](int j) { return std::array{value(Index, j)...}; };
    return std::array{row(Index)...};
  }
  (std::make_integer_sequence<int, Side>{});
}

/// The smaller of two slopes, or 0 if their signs differ. A slope that is NaN counts as flat, or as steep upwards.
template <class F>
F gentler(const F& a, const F& b) {
  return quick_max(quick_min(a, quick_max(b, 0)), quick_min(b, 0));
}

/// The 4x4 nodes of a lattice of half the pitch. Node (1, 1) is `pixel(0, 0)`, and node (3, 3) the next.
template <class F, class Pixels>
Square<F, 4> lattice_of(const Pixels& pixel) {
  // How much the planes of the inner 3x3 pixels rise in half a pixel.
  const Square<F, 3> across = square_of<3>([&](int i, int j) {
    const int x = i - 1, y = j - 1;
    return gentler(pixel(x, y) - pixel(x - 1, y), pixel(x + 1, y) - pixel(x, y)) * 0.5f;
  });
  const Square<F, 3> down = square_of<3>([&](int i, int j) {
    const int x = i - 1, y = j - 1;
    return gentler(pixel(x, y) - pixel(x, y - 1), pixel(x, y + 1) - pixel(x, y)) * 0.5f;
  });
  // A node is the mean of the planes of the one, two or four pixels that touch it.
  return square_of<4>([&](int column, int row) {
    const int left = (column + 1) / 2, right = column / 2 + 1, top = (row + 1) / 2, bottom = row / 2 + 1;
    const auto between_columns = [&](int j) -> F {
      if (left == right) return pixel(left - 1, j - 1);
      return ((pixel(left - 1, j - 1) + pixel(right - 1, j - 1)) + (across[j][left] - across[j][right])) * 0.5f;
    };
    if (top == bottom) return between_columns(top);
    const F towards_node = (down[top][left] - down[bottom][left]) + (down[top][right] - down[bottom][right]);
    return (between_columns(top) + between_columns(bottom)) * 0.5f + towards_node * 0.25f;
  });
}

/// The weights of a node's value and of its slope, in a cubic Hermite curve at some distance from the node.
template <class F>
struct Hermite {
  F value, slope;
};

template <class F>
Hermite<F> hermite_at(const F& offset) {
  const F nearness = (1 - abs(offset)) * (1 - abs(offset));
  return {nearness * (1 + 2 * abs(offset)), nearness * offset};
}

/// What one of the four inner nodes adds to the result.
template <class F>
F share_of(const Square<F, 4>& nodes, std::size_t column, std::size_t row, const Hermite<F>& x, const Hermite<F>& y) {
  const auto at = [&](int dx, int dy) -> const F& { return nodes[row + dy][column + dx]; };
  // The inner nodes come first, because the other three shares have the same pairs.
  const auto extreme = [&](const auto& pick) {
    const auto of_row = [&](std::size_t j) {
      return pick(pick(nodes[j][1], nodes[j][2]), nodes[j][column == 1 ? 0 : 3]);
    };
    return pick(pick(of_row(1), of_row(2)), of_row(row == 1 ? 0 : 3));
  };
  const F& value = at(0, 0);
  const F room_below = value - extreme([](const F& a, const F& b) { return quick_min(a, b); });
  const F room_above = extreme([](const F& a, const F& b) { return quick_max(a, b); }) - value;

  // These limits keep the surface between the least and the greatest of the nodes around.
  const auto limited = [](const F& slope, const F& low, const F& high) {
    return quick_min(quick_max(slope, low), high);
  };
  const F steepest = 3 * quick_min(room_below, room_above);
  const F free_x = (at(1, 0) - at(-1, 0)) * 0.5f, free_y = (at(0, 1) - at(0, -1)) * 0.5f;
  const F free_twist = ((at(1, 1) + at(-1, -1)) - (at(1, -1) + at(-1, 1))) * 0.25f;
  const F slope_x = limited(free_x, -steepest, steepest), slope_y = limited(free_y, -steepest, steepest);
  const F rising = 3 * abs(slope_x + slope_y), falling = 3 * abs(slope_x - slope_y);
  const F twist = limited(limited(free_twist, rising - 9 * room_below, 9 * room_above - rising),
                          falling - 9 * room_above, 9 * room_below - falling);
  return (value * x.value + slope_x * x.slope) * y.value + (slope_y * x.value + twist * x.slope) * y.slope;
}

/// The value at most half a pixel to the right of and below `pixel(0, 0)`. It reads 5x5 pixels, without their corners.
template <class F, class Pixels>
F interpolated(const Pixels& pixel, const F& dx, const F& dy) {
  const Square<F, 4> nodes = lattice_of<F>(pixel);
  const F s = 2 * dx, t = 2 * dy;
  const Hermite<F> left = hermite_at(s), right = hermite_at(s - 1), top = hermite_at(t), bottom = hermite_at(t - 1);
  // This is 0, or NaN if an inner pixel is not finite. These four nodes touch all of the inner pixels.
  const F spoilt = 0 * ((nodes[0][0] + nodes[0][2]) + (nodes[2][0] + nodes[2][2]));
  return (share_of(nodes, 1, 1, left, top) + share_of(nodes, 2, 1, right, top)) +
         (share_of(nodes, 1, 2, left, bottom) + share_of(nodes, 2, 2, right, bottom)) + spoilt;
}

}  // namespace kiln::nohalo
