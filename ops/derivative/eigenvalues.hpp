// The eigenvalues of small symmetric matrices, for use in formulas.

#pragma once

#include <array>
#include <numbers>

namespace kiln::derivative {

template <class F>
struct Symmetric2 {
  F xx, yy, xy;
};

template <class F>
struct Symmetric3 {
  Symmetric3 operator*(const F& k) const { return {xx * k, yy * k, zz * k, xy * k, xz * k, yz * k}; }
  Symmetric3 operator-(const Symmetric3& m) const {
    return {xx - m.xx, yy - m.yy, zz - m.zz, xy - m.xy, xz - m.xz, yz - m.yz};
  }
  /// The matrix whose eigenvalues are each less by `k`.
  Symmetric3 lowered(const F& k) const { return {xx - k, yy - k, zz - k, xy, xz, yz}; }

  Symmetric3 adjugate() const {
    return {yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy,
            xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - yz * xx};
  }
  F determinant() const { return xx * (yy * zz - yz * yz) + xy * (xz * yz - xy * zz) + xz * (xy * yz - xz * yy); }
  /// The sum of the squares of the entries, which is also that of the eigenvalues.
  F squared_norm() const { return xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz); }

  F xx, yy, zz, xy, xz, yz;
};

/// In falling order.
template <class F>
std::array<F, 2> eigenvalues(const Symmetric2<F>& m) {
  const F mean = (m.xx + m.yy) * 0.5f, step = m.xx - mean, radius = sqrt(step * step + m.xy * m.xy);
  return {mean + radius, mean - radius};
}

/// The root of t^3 - 3 t = d that is furthest from zero, for a d between -2 and 2. Its magnitude lies between the root
/// of 3 and 2, and two steps of Newton's method from a straight line find it as exactly as a float can hold it.
template <class F>
F outer_root(const F& d) {
  constexpr float least = std::numbers::sqrt3_v<float>;
  const F size = abs(d);
  F t = least + (1 - least / 2) * size;
  for (int step = 0; step < 2; ++step) t = t - (t * (t * t - 3) - size) / (3 * (t * t - 1));
  return where(d < 0, -t, t);
}

/// In falling order.
///
/// The usual closed form loses half its digits where two eigenvalues are close, as they are in tubes and sheets. So
/// only the one that lies apart comes from the cubic. The others come from what is left of the matrix without it.
template <class F>
std::array<F, 3> eigenvalues(const Symmetric3<F>& m) {
  const F mean = (m.xx + m.yy + m.zz) * (1.0f / 3);
  const Symmetric3<F> centred = m.lowered(mean);
  const F spread = sqrt(centred.squared_norm() * (1.0f / 6));
  // The eigenvalues of this matrix add up to zero, and solve t^3 - 3 t = its determinant.
  const Symmetric3<F> unit = centred * where(spread > 0, 1 / spread, 0);
  const F apart = outer_root(unit.determinant()), middle = apart * -0.5f;

  // This projects onto the eigenvector of `apart`. The rest has the eigenvalues 0, +gap and -gap.
  const Symmetric3<F> projection = unit.lowered(apart).adjugate() * (1 / (3 * (apart * apart - 1)));
  const Symmetric3<F> rest = unit.lowered(middle) - projection * (apart - middle);
  const F gap = sqrt(rest.squared_norm() * 0.5f), upper = middle + gap, lower = middle - gap;
  return {mean + spread * max(apart, upper), mean + spread * clamp(apart, lower, upper),
          mean + spread * min(apart, lower)};
}

}  // namespace kiln::derivative
