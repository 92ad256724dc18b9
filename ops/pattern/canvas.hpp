#pragma once

#include <kiln/engine/params.hpp>

#include <algorithm>

// What the generators share: the size to which an endless pattern is scaled, and the limits of their parameters.

namespace kiln::pattern {

inline constexpr double largest_int = 2147483647, least_int = -largest_int - 1;

/// The product of two numbers of this size is still a float.
inline constexpr double largest_factor = 1e18;

/// A parameter without a range, brought to where a formula's products cannot overflow.
inline double limited(double number) { return std::clamp(number, -largest_factor, largest_factor); }

// clang-format off
constexpr Param width_param(int initial = 1024) {
  return {.name = "width", .type = ParamType::integer, .initial = initial, .min = 0, .max = largest_int,
          .unit = "pixels", .example = 160, .doc = "The width to which the pattern is scaled. It goes on beyond that."};
}

constexpr Param height_param(int initial = 768) {
  return {.name = "height", .type = ParamType::integer, .initial = initial, .min = 0, .max = largest_int,
          .unit = "pixels", .example = 120, .doc = "The same for its height."};
}
// clang-format on

/// The values of those two parameters, which are at least 1 so that they can be divided by.
struct Canvas {
  explicit Canvas(const Params& params) : width(side(params, "width")), height(side(params, "height")) {}

  double width, height;

private:
  static double side(const Params& params, const char* name) {
    return std::max(static_cast<double>(params.integer(name)), 1.0);
  }
};

}  // namespace kiln::pattern
