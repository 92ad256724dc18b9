#include "ops/colour/models.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kiln::colour {
namespace {

enum class VignetteShape : std::uint8_t { circle, square, diamond, horizontal, vertical };

/// Maps an offset from the centre, row by row, to coordinates in which the shape has a radius of 1.
std::array<double, 4> to_unit_shape(const Params& params, const Region& bounds) {
  const auto width = static_cast<double>(bounds.width), height = static_cast<double>(bounds.height);
  const double squeeze = params.number("squeeze");
  const double stretch = 1 + std::tan(std::abs(squeeze) * std::numbers::pi / 2);
  const double aspect =
      std::lerp(1, width / height, params.number("proportion")) * (squeeze < 0 ? 1 / stretch : stretch);
  const double half_height = width / (2 * std::max(aspect, 1.0));

  const auto shape = params.choice<VignetteShape>("shape");
  const double across = shape == VignetteShape::horizontal ? 0 : 1 / (aspect * half_height);
  const double down = shape == VignetteShape::vertical ? 0 : 1 / half_height;
  const double turn = params.number("rotation") * std::numbers::pi / 180;
  return {across * std::cos(turn), across * std::sin(turn), -down * std::sin(turn), down * std::cos(turn)};
}

struct Vignette {
  static constexpr OpInfo info{
      .name = "vignette", .summary = "Fades the image to a colour away from its centre.", .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "shape", .type = ParamType::choice, .initial = "circle",
       .choices = "circle square diamond horizontal vertical", .doc = "The outline of what is kept."},
      {.name = "color", .type = ParamType::colour, .initial = "black", .example = "#200030",
       .doc = "What replaces the image outside, alpha included."},
      {.name = "radius", .initial = 1.2, .min = 0, .example = 1.1,
       .doc = "Where the fade ends; at 1 the shape is as wide as the image."},
      {.name = "softness", .initial = 0.8, .min = 0, .max = 1, .example = 0.6,
       .doc = "The share of the radius that the fade takes."},
      {.name = "gamma", .initial = 2, .min = 0, .example = 1.2, .doc = "The power that shapes the fade."},
      {.name = "proportion", .initial = 1, .min = 0, .max = 1, .example = 0.8,
       .doc = "How far the shape follows the image's aspect; at 0 it is as tall as it is wide."},
      {.name = "squeeze", .initial = 0, .min = -1, .max = 1, .example = 0.1,
       .doc = "Above 0 flattens the shape, and below 0 narrows it."},
      {.name = "x", .initial = 0.5, .example = 0.45, .doc = "The centre, as a share of the width."},
      {.name = "y", .initial = 0.5, .example = 0.55, .doc = "The centre, as a share of the height."},
      {.name = "rotation", .initial = 0, .min = 0, .max = 360, .unit = "degrees", .example = 20,
       .doc = "How far the shape is turned clockwise."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, Rgba<F> outside, Rgba<F> to_unit, F centre_x, F centre_y, F shape,
                       F inner_radius, F steepness, F gamma) {
    const F dx = at.x - centre_x, dy = at.y - centre_y;
    const F u = abs(to_unit.r * dx + to_unit.g * dy), v = abs(to_unit.b * dx + to_unit.a * dy);
    const auto is = [&](VignetteShape other) { return shape == static_cast<float>(other); };
    const F radius =
        where(is(VignetteShape::circle), sqrt(u * u + v * v), where(is(VignetteShape::square), max(u, v), u + v));
    const F fade = pow(min((radius - inner_radius) * steepness, 1), gamma);
    return {mix(in.r, outside.r, fade), mix(in.g, outside.g, fade), mix(in.b, outside.b, fade),
            mix(in.a, outside.a, fade)};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Colour outside = given.colour("color");
    Format format = colour_input(node, Light::linear);
    if (!outside.is_grey()) format.colours = 3;
    if (format.has_alpha() || outside.a != 1) format.alpha = Alpha::premultiplied;
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();

    std::vector<float> constants = rgba_in(format, outside);
    for (std::size_t c = 0; c < 3; ++c) constants[c] *= outside.a;
    for (const double entry : to_unit_shape(given, bounds)) constants.push_back(static_cast<float>(entry));
    const auto centre = [&](std::int64_t start, std::int64_t size, const char* share) {
      return std::trunc(static_cast<double>(start) + static_cast<double>(size) * given.number(share));
    };
    const double radius = given.number("radius"), fade_width = radius * given.number("softness");
    for (const double number :
         {centre(bounds.x, bounds.width, "x"), centre(bounds.y, bounds.height, "y"), given.choice<double>("shape"),
          radius - fade_width, 1 / std::max(fade_width, 1e-4), std::max(given.number("gamma"), 1e-4)}) {
      // So that no product in the formula is infinity times zero.
      constants.push_back(static_cast<float>(std::clamp(number, -1e18, 1e18)));
    }
    return node.add_point(formula_of<Vignette>(), {{{node.input(), format}}, format, std::move(constants)});
  }
};

const RegisterOp<Vignette> vignette;

}  // namespace
}  // namespace kiln::colour
