#pragma once

#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/params.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::pattern {

inline constexpr Param exponent_param{.name = "exponent",
                                      .initial = 0,
                                      .example = 0.8,
                                      .doc = "The result is raised to the power 2^exponent, and keeps its sign."};

/// 2 to the power of a parameter, kept well within the range of floats.
inline double power_of_two(double exponent) {
  constexpr double largest = 60;
  return std::exp2(std::clamp(exponent, -largest, largest));
}

/// The curve that `exponent_param` sets.
template <class F>
struct SignedPower {
  Index<F> bends;
  F power;

  static SignedPower of(const Params& params) {
    const double exponent = params.number(exponent_param.name);
    return {.bends = exponent != 0, .power = power_of_two(exponent)};
  }

  F operator()(F value) const {
    only_if(bends, [&] {
      const F size = pow(abs(value), power);
      value = where(value < 0, -size, size);
    });
    return value;
  }
};

}  // namespace kiln::pattern
