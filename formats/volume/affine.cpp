#include "formats/volume/affine.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

Vector3 column_of(const Affine& map, int index) { return {map[index], map[4 + index], map[8 + index]}; }

double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double determinant(const Affine& map) { return dot(column_of(map, 0), cross(column_of(map, 1), column_of(map, 2))); }

/// Of a proper rotation whose columns are x, y and z.
Vector3 quaternion_of(const Vector3& x, const Vector3& y, const Vector3& z) {
  // Four times each product of two of the quaternion's parts. The row of the largest part loses least precision.
  const std::array<std::array<double, 4>, 4> products{{
      {1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
      {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
      {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
      {x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]},
  }};
  std::size_t largest = 0;
  for (std::size_t part = 1; part < 4; ++part) {
    if (products[part][part] > products[largest][largest]) largest = part;
  }
  const auto [a, b, c, d] = products[largest];
  const double length = (a < 0 ? -1 : 1) * std::sqrt(a * a + b * b + c * c + d * d);
  return {b / length, c / length, d / length};
}

}  // namespace

Affine compose(const Affine& outer, const Affine& inner) {
  Affine both{};
  for (int row = 0; row < 12; row += 4) {
    for (int column = 0; column < 4; ++column) {
      both[row + column] = dot({outer[row], outer[row + 1], outer[row + 2]}, column_of(inner, column));
    }
    both[row + 3] += outer[row + 3];
  }
  return both;
}

std::optional<Affine> inverse(const Affine& map) {
  Affine back{};
  for (int row = 0; row < 3; ++row) {
    const Vector3 normal = cross(column_of(map, (row + 1) % 3), column_of(map, (row + 2) % 3));
    for (int column = 0; column < 3; ++column) back[4 * row + column] = normal[column] / determinant(map);
    back[4 * row + 3] = -dot(normal, column_of(map, 3)) / determinant(map);
  }
  if (!std::all_of(back.begin(), back.end(), [](double entry) { return std::isfinite(entry); })) return std::nullopt;
  return back;
}

Affine scaling(const Vector3& factors) { return {factors[0], 0, 0, 0, 0, factors[1], 0, 0, 0, 0, factors[2], 0}; }

Vector3 step_lengths(const Affine& map) {
  const auto length = [&](int axis) { return std::hypot(map[axis], map[4 + axis], map[8 + axis]); };
  return {length(0), length(1), length(2)};
}

Affine with_missing_axes(Affine map) {
  const auto length = [](const Vector3& v) { return std::hypot(v[0], v[1], v[2]); };
  const auto unit = [&](const Vector3& v) {
    return length(v) == 0 ? v : Vector3{v[0] / length(v), v[1] / length(v), v[2] / length(v)};
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (length(column_of(map, axis)) > 0) continue;
    const Vector3 next = unit(column_of(map, (axis + 1) % 3)), last = unit(column_of(map, (axis + 2) % 3));
    // With only one other axis, any direction across it serves, and one near an axis of the world is taken.
    Vector3 step = cross(next, last);
    const Vector3 known = length(next) > 0 ? next : last;
    for (int tried = 0; tried < 3 && length(step) == 0; ++tried) {
      Vector3 along{};
      along.at((axis + tried) % 3) = 1;
      step = length(known) > 0 ? cross(cross(known, along), known) : along;
    }
    for (int row = 0; row < 3; ++row) map[4 * row + axis] = unit(step)[row];
  }
  return map;
}

Affine file_to_world(const ImageInfo& image) {
  Affine to_corner = scaling({1, 1, 1});
  to_corner[3] = static_cast<double>(image.bounds.x);
  to_corner[7] = static_cast<double>(image.bounds.y);
  to_corner[11] = static_cast<double>(image.bounds.z);
  const Metadata& metadata = image.metadata;
  return compose(metadata.to_world.value_or(scaling(metadata.spacing.value_or(Vector3{1, 1, 1}))), to_corner);
}

std::optional<Rotation> rotation_of(const Affine& map) {
  const bool mirrored = determinant(map) < 0;
  const Vector3 steps = step_lengths(map);
  const Affine turn = compose(map, scaling({1 / steps[0], 1 / steps[1], (mirrored ? -1 : 1) / steps[2]}));
  const Vector3 x = column_of(turn, 0), y = column_of(turn, 1), z = column_of(turn, 2);
  const double shear = std::abs(dot(x, y)) + std::abs(dot(y, z)) + std::abs(dot(z, x));
  if (std::isnan(shear) || shear > 1e-4) return std::nullopt;
  return Rotation{quaternion_of(x, y, z), mirrored};
}

Affine affine_of(const Rotation& rotation, const Vector3& steps, const Vector3& origin) {
  const auto [b, c, d] = rotation.quaternion;
  // Near half a turn, what is left for the real part is only the rounding error of the others.
  const double imaginary = b * b + c * c + d * d;
  const double a = 1 - imaginary < 1e-7 ? 0 : std::sqrt(1 - imaginary), s = 2 / (a * a + imaginary);
  const Affine turn{1 - s * (c * c + d * d), s * (b * c - a * d),     s * (b * d + a * c),     origin[0],
                    s * (b * c + a * d),     1 - s * (b * b + d * d), s * (c * d - a * b),     origin[1],
                    s * (b * d - a * c),     s * (c * d + a * b),     1 - s * (b * b + c * c), origin[2]};
  return compose(turn, scaling({steps[0], steps[1], rotation.mirrored ? -steps[2] : steps[2]}));
}

}  // namespace kiln::io
