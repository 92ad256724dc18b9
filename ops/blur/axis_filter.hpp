#pragma once

#include <kiln/engine/interval.hpp>

#include <cstdint>
#include <vector>

namespace kiln {

/// A filter along one axis that may also reduce or enlarge, on a grid that is fixed to absolute coordinates:
///
///     out[i] = sum over k < taps of weights_for(i)[k] * in[first_tap(i) + k]
///
/// The default is the identity.
struct AxisFilter {
  /// The output has `up` pixels for every `down` of the input. At least one of them is 1.
  int down = 1, up = 1;
  int taps = 1, offset = 0;
  /// `taps` of them for each of the `up` phases.
  std::vector<float> weights{1};

  bool is_identity() const { return taps == 1; }
  bool resamples() const { return down != up; }

  std::int64_t phase(std::int64_t i) const { return i & (up - 1); }
  std::int64_t first_tap(std::int64_t i) const { return (i - phase(i)) / up * down + offset; }
  const float* weights_for(std::int64_t i) const { return &weights[phase(i) * taps]; }
  Interval needs(Interval out) const { return Interval::between(first_tap(out.start), first_tap(out.last()) + taps); }
};

/// A Gaussian along one axis as filters to apply in turn: a cost per pixel that does not grow with sigma, and no
/// state that would tie a pixel to its tile, as a recursive filter's does.
///
/// A small one is a single blur. A large one reduces with a cubic B-spline until sigma is 2 to 4 pixels, blurs there
/// by what the splines leave to do, and enlarges with the same spline. On any values in 0..1 the result is within 3e-4
/// of the exact one, so three axes stay within 1e-3.
struct GaussianCascade {
  std::vector<AxisFilter> reductions;
  AxisFilter blur, enlargement;
};

/// No blur in a cascade has a larger radius.
inline constexpr int largest_blur_radius = 16;

GaussianCascade gaussian_cascade(double sigma);

}  // namespace kiln
