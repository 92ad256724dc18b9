#pragma once

// The sampler lohalo, for one channel. It is Mitchell's cubic, applied to light on a scale that stretches the ends of
// the range. An overshoot of black or white therefore shrinks when the result is brought back.

#include "engine/shapes/nohalo.hpp"

#include <kiln/engine/cubic.hpp>

#include <numbers>

namespace kiln::lohalo {

inline constexpr Cubic mitchell{1.0f / 3, 1.0f / 3};
/// The weight of a pixel in the mean over an ellipse, by its distance. It was fitted to GEGL's impulse response.
inline constexpr Cubic radial_cubic{0.679723f, 0.1601385f};

/// A logistic curve that is scaled to run from (0, 0) to (1, 1), and continued by its tangents beyond those.
struct Sigmoid {
  static constexpr float steepness = 3.38589f, octaves = steepness * std::numbers::log2e_v<float>;
  /// These are exp(steepness / 2) - 1 and 1 - exp(-steepness / 2).
  static constexpr float rise = 4.4354647f, fall = rise / (1 + rise);
  static constexpr float slope_at_ends = steepness / (rise + fall);

  template <class F>
  static F of(const F& x) {
    const F within = clamp(x, 0, 1), odds = exp2_in_range(within * octaves);
    return (odds - 1) / (rise + fall * odds) + (x - within) * slope_at_ends;
  }

  template <class F>
  static F inverse_of(const F& light) {
    const F within = clamp(light, 0, 1);
    return log2((1 + rise * within) / (1 - fall * within)) * (1 / octaves) + (light - within) * (1 / slope_at_ends);
  }
};

/// Interpolates 4x4 values with the weights of `mitchell`. Alpha and data are not light, and keep their own scale.
template <class F>
F interpolated(nohalo::Square<F, 4> values, const std::array<F, 4>& across, const std::array<F, 4>& down,
               bool is_light) {
  std::array<F, 4> rows;
#pragma GCC unroll 1
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (is_light) {
      for (F& value : values[row]) value = Sigmoid::inverse_of(value);
    }
    rows[row] = soft_cubic_sum(values[row], across);
  }
  const F sum = soft_cubic_sum(rows, down);
  return is_light ? Sigmoid::of(sum) : sum;
}

}  // namespace kiln::lohalo
