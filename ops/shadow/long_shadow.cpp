#include "ops/colour/models.hpp"
#include "ops/colour/saturate.hpp"
#include "ops/shadow/rays.hpp"
#include "ops/shadow/sweep.hpp"
#include "ops/transform/move.hpp"

#include <fmt/format.h>
#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <numbers>

namespace kiln::shadow {
namespace {

using transform::Matrix;

/// A shadow's direction, as the flips and the swap of axes after which it falls downwards and at most 45 degrees to
/// the right.
struct Direction {
  explicit Direction(double degrees) {
    const bool goes_left = std::abs(degrees) > 90, goes_up = degrees < 0 && degrees > -180;
    const double from_horizontal = goes_left ? 180 - std::abs(degrees) : std::abs(degrees);
    to_upright = Matrix::scaling(goes_left ? -1 : 1, goes_up ? -1 : 1);
    from_upright = to_upright;
    if (from_horizontal < 45) {
      const Matrix swap{{0, 1, 0}, {1, 0, 0}};
      to_upright = swap * to_upright;
      from_upright = from_upright * swap;
    }
    angle = radians(std::min(from_horizontal, 90 - from_horizontal));
  }

  Matrix to_upright, from_upright;
  /// From straight down, in radians.
  double angle = 0;
};

/// Flips an image or swaps its axes. `backward` is the inverse of `forward`.
Wire add_turn(Expansion& node, const Wire& image, const Matrix& forward, const Matrix& backward) {
  if (forward == Matrix{}) return image;
  Region bounds = image.bounds();
  const auto along = [from = bounds](const transform::Linear& coordinate) {
    const std::int64_t near = std::llround(coordinate(static_cast<double>(from.x), static_cast<double>(from.y)));
    const std::int64_t far =
        std::llround(coordinate(static_cast<double>(from.right()), static_cast<double>(from.bottom())));
    return Interval::between(std::min(near, far), std::max(near, far));
  };
  bounds = region_of({along(forward.u), along(forward.v), {bounds.z, bounds.depth}});
  return transform::add_move(node, image, Edge::none, backward, bounds).with_metadata(image.metadata());
}

Falloff falloff_of(const Params& params, double angle) {
  constexpr double longest = 100000;
  const std::string& style = params.text("style");
  if (style == "infinite") return {.shares = {1, 1}, .endless = true};
  if (style == "fading") {
    const double half_life = params.number("midpoint") * std::cos(angle);
    return {.shares = {1, half_life > 0 ? static_cast<float>(std::exp2(-1 / half_life)) : 0}, .endless = true};
  }

  const double midpoint = style == "finite" ? 1 : params.number("midpoint-rel");
  const double length = midpoint == 0 ? 0 : params.number("length");
  if (length > longest) throw Error(fmt::format("length is above the limit of {}; use style=infinite", longest));
  const double height = length * std::cos(angle), rows = std::ceil(height);
  Falloff falloff{.shares = std::vector<float>(static_cast<std::size_t>(rows) + 1, 1),
                  .last_row = static_cast<float>(height + 1 - rows)};
  if (midpoint == 1) return falloff;
  for (std::size_t row = 1; row < falloff.shares.size(); ++row) {
    const double exponent = -1 / std::log2(midpoint);
    falloff.shares[row] = static_cast<float>(1 - std::pow(static_cast<double>(row) / (height + 1), exponent));
  }
  return falloff;
}

/// GEGL's bounds for a shadow that ends, which have a spare row and a few spare columns.
Region with_room_for_shadow(Region bounds, double slope, std::int64_t rows) {
  const auto top = static_cast<double>(bounds.y);
  const double last_ray =
      std::floor(rays_of_beam * (static_cast<double>(bounds.right() + 1) - slope * (top - 0.5)) + 0.5);
  const double right = std::ceil(last_ray / rays_of_beam + slope * (top + static_cast<double>(rows) + 0.5)) + 1;
  bounds.width = static_cast<std::int64_t>(right) - bounds.x;
  bounds.height += rows + 1;
  return bounds;
}

/// Alpha, within 0 and 1.
struct Opacity {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F opacity = colour::saturate(in.a);
    return {opacity, opacity, opacity, 1};
  }
};

struct LongShadow {
  static constexpr OpInfo info{.name = "long-shadow",
                               .summary = "Draws the input's shape out into a long, flat shadow."};
  enum class Composition : std::uint8_t { plus_image, only, minus_image };
  // clang-format off
  static constexpr Param params[]{
      {.name = "style", .type = ParamType::choice, .initial = "finite", .choices = "finite infinite fading fading-fixed-length",
       .doc = "With infinite and fading, the shadow runs to the input's edge. With the others it has a length, and the bounds grow."},
      {.name = "angle", .initial = 45, .min = -180, .max = 180, .unit = "degrees", .example = -160,
       .doc = "Where the shadow falls, clockwise from the right."},
      {.name = "length", .initial = 100, .min = 0, .unit = "pixels", .example = 7.5,
       .doc = "For finite and fading-fixed-length. It may be up to 100000."},
      {.name = "midpoint", .initial = 100, .min = 0, .unit = "pixels", .example = 4,
       .doc = "For fading: the distance over which the shadow halves."},
      {.name = "midpoint-rel", .initial = 0.5, .min = 0, .max = 1, .example = 0.3,
       .doc = "For fading-fixed-length: the share of the length at which half of the shadow is left."},
      {.name = "color", .type = ParamType::colour, .initial = "black", .example = "#3060c0a0", .doc = "The colour of the shadow."},
      {.name = "composition", .type = ParamType::choice, .initial = "shadow-plus-image",
       .choices = "shadow-plus-image shadow-only shadow-minus-image",
       .doc = "Gives the input on its shadow, the shadow alone, or the shadow with the input's shape cut out."}};
  // clang-format on
  static constexpr int inputs = 2;

  /// `shows_input` and `cuts_out` are 1 or 0.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> shadow, Rgba<F> colour, F shows_input, F cuts_out) {
    const F front = shows_input * in.a, alpha = front + colour.a * max(shadow.r - cuts_out * in.a, 0);
    const F share = front / alpha;
    const Rgba<F> mixed = where(front > 0, in * share + colour * (1 - share), colour);
    return {mixed.r, mixed.g, mixed.b, alpha};
  }

  /// How much of each pixel lies in the shadow.
  static Wire shadow_of(Expansion& node, const Reading& input) {
    const Direction direction{node.params().number("angle")};
    const Wire mask = node.add_point(formula_of<Opacity>(), {{input}, {.colours = 1, .light = Light::data}});
    const Wire upright = add_turn(node, mask, direction.to_upright, direction.from_upright);

    const Falloff falloff = falloff_of(node.params(), direction.angle);
    const double slope = std::tan(direction.angle);
    const Region bounds =
        falloff.endless ? upright.bounds() : with_room_for_shadow(upright.bounds(), slope, falloff.rows());
    if (!bounds.bounded()) throw Error("the shadow would reach beyond the end of the plane");
    return add_turn(node, node.add_area<Sweep>(upright, slope, falloff, bounds), direction.from_upright,
                    direction.to_upright);
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    Format format = colour::colour_input(node, Light::linear);
    if (input.bounds().empty()) return input;
    if (!input.bounds().bounded()) throw Error("the input has no edges; crop it first");
    format.alpha = Alpha::straight;
    const Wire shadow = shadow_of(node, {input, format});

    const Colour colour = node.params().colour("color");
    format = colour::coloured_if(!colour.is_grey(), format);
    const auto composition = node.params().choice<Composition>("composition");
    return node.add_point(formula_of<LongShadow>(),
                          {{{input, format}, {shadow, shadow.format()}},
                           format,
                           constants_of(colour_constant(colour, format), composition == Composition::plus_image,
                                        composition != Composition::only)});
  }
};

const RegisterOp<LongShadow> long_shadow;

}  // namespace
}  // namespace kiln::shadow
