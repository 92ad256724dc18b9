#pragma once

// The sampler nohalo, for one channel. It first doubles the image's density with planes whose slopes make no new
// extremes. It then interpolates that lattice with a cubic whose derivatives are limited in the same spirit.

#include <array>

namespace kiln::nohalo {

/// A square of values, by row and then by column.
template <class F, std::size_t Side>
using Square = std::array<std::array<F, Side>, Side>;

/// The smaller of two slopes, or 0 if their signs differ.
template <class F>
F gentler(const F& a, const F& b) {
  return clamp(a, min(b, 0), max(b, 0));
}

/// The 4x4 nodes of a lattice of half the pitch. Node (1, 1) is the middle pixel of the 5x5, and node (3, 3) the next.
template <class F>
Square<F, 4> lattice_of(const Square<F, 5>& pixels) {
  // How much the planes of the inner 3x3 pixels rise in half a pixel.
  Square<F, 3> across, down;
  for (std::size_t j = 0; j < 3; ++j) {
    for (std::size_t i = 0; i < 3; ++i) {
      const F& value = pixels[j + 1][i + 1];
      across[j][i] = gentler(value - pixels[j + 1][i], pixels[j + 1][i + 2] - value) * 0.5f;
      down[j][i] = gentler(value - pixels[j][i + 1], pixels[j + 2][i + 1] - value) * 0.5f;
    }
  }
  // A node is the mean of the planes of the one, two or four pixels that touch it.
  Square<F, 4> nodes;
  for (std::size_t row = 0; row < 4; ++row) {
    for (std::size_t column = 0; column < 4; ++column) {
      const std::size_t left = (column + 1) / 2, right = column / 2 + 1, top = (row + 1) / 2, bottom = row / 2 + 1;
      const auto between_columns = [&](std::size_t j) -> F {
        if (left == right) return pixels[j + 1][left + 1];
        return ((pixels[j + 1][left + 1] + pixels[j + 1][right + 1]) + (across[j][left] - across[j][right])) * 0.5f;
      };
      if (top == bottom) {
        nodes[row][column] = between_columns(top);
      } else {
        const F towards_node = (down[top][left] - down[bottom][left]) + (down[top][right] - down[bottom][right]);
        nodes[row][column] = (between_columns(top) + between_columns(bottom)) * 0.5f + towards_node * 0.25f;
      }
    }
  }
  return nodes;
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
  const auto extreme = [&](const auto& pick) {
    const auto of_row = [&](int dy) { return pick(pick(at(0, dy), at(-1, dy)), at(1, dy)); };
    return pick(pick(of_row(0), of_row(-1)), of_row(1));
  };
  const F &value = at(0, 0), room_below = value - extreme([](const F&a, const F&b) { return min(a, b); }),
          room_above = extreme([](const F&a, const F&b) { return max(a, b); }) - value;

  // These limits keep the surface between the least and the greatest of the nodes around.
  const F steepest = 3 * min(room_below, room_above);
  const F slope_x = clamp((at(1, 0) - at(-1, 0)) * 0.5f, -steepest, steepest);
  const F slope_y = clamp((at(0, 1) - at(0, -1)) * 0.5f, -steepest, steepest);
  const F rising = 3 * abs(slope_x + slope_y), falling = 3 * abs(slope_x - slope_y);
  F twist = ((at(1, 1) + at(-1, -1)) - (at(1, -1) + at(-1, 1))) * 0.25f;
  twist = clamp(twist, rising - 9 * room_below, 9 * room_above - rising);
  twist = clamp(twist, falling - 9 * room_above, 9 * room_below - falling);
  return (value * x.value + slope_x * x.slope) * y.value + (slope_y * x.value + twist * x.slope) * y.slope;
}

/// The value at an offset of at most half a pixel from the middle of 5x5 pixels, whose corners are not read.
template <class F>
F interpolated(Square<F, 5> pixels, const F& dx, const F& dy) {
  // The scheme is symmetric, so the pixels are mirrored until both offsets are positive.
  const auto swap_if = [](const auto& test, F& a, F& b) {
    const F first = where(test, b, a);
    b = where(test, a, b);
    a = first;
  };
  const auto is_left = dx < 0, is_above = dy < 0;
  for (std::size_t line = 0; line < 5; ++line) {
    for (std::size_t i = 0; i < 2; ++i) swap_if(is_left, pixels[line][i], pixels[line][4 - i]);
  }
  for (std::size_t line = 0; line < 5; ++line) {
    for (std::size_t j = 0; j < 2; ++j) swap_if(is_above, pixels[j][line], pixels[4 - j][line]);
  }

  const Square<F, 4> nodes = lattice_of(pixels);
  const F s = 2 * abs(dx), t = 2 * abs(dy);
  const Hermite<F> left = hermite_at(s), right = hermite_at(s - 1), top = hermite_at(t), bottom = hermite_at(t - 1);
  return (share_of(nodes, 1, 1, left, top) + share_of(nodes, 2, 1, right, top)) +
         (share_of(nodes, 1, 2, left, bottom) + share_of(nodes, 2, 2, right, bottom));
}

}  // namespace kiln::nohalo
