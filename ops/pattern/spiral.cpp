#include "ops/pattern/canvas.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <numbers>

namespace kiln::pattern {
namespace {

struct Spiral {
  static constexpr OpInfo info{
      .name = "spiral", .summary = "A spiral of two colours with smooth edges, without end.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "type", .type = ParamType::choice, .initial = "linear", .choices = "linear logarithmic",
       .doc = "With linear all turns are equally wide. With logarithmic each is wider than the last."},
      {.name = "x", .initial = 0.5, .example = 0.02, .doc = "The centre, as a share of the width."},
      {.name = "y", .initial = 0.5, .example = 0.03, .doc = "The centre, as a share of the height."},
      {.name = "radius", .initial = 100, .min = 1, .unit = "pixels", .example = 12,
       .doc = "The width of a turn. For a logarithmic spiral, the radius of one of its turns."},
      {.name = "base", .initial = 2, .min = 1, .example = 1.5,
       .doc = "The factor by which a logarithmic spiral grows in each turn."},
      {.name = "balance", .initial = 0, .min = -1, .max = 1, .example = 0.4,
       .doc = "Above 0 widens the first colour, and below 0 the second."},
      {.name = "rotation", .initial = 0, .min = 0, .max = 360, .unit = "degrees", .example = 50,
       .doc = "Turns the spiral anticlockwise."},
      {.name = "direction", .type = ParamType::choice, .initial = "cw", .choices = "cw ccw",
       .doc = "Whether it winds outwards clockwise or anticlockwise."},
      {.name = "color1", .type = ParamType::colour, .initial = "black", .example = "navy", .doc = "The first colour."},
      {.name = "color2", .type = ParamType::colour, .initial = "white", .example = "#ffd70080", .doc = "The other."},
      width_param(), height_param()};
  // clang-format on

  /// Takes a radius to that of the same ray some part of a turn further out.
  template <class F>
  struct Growth {
    F factor, step;

    F operator()(const F& radius) const { return radius * factor + step; }
  };

  template <class F>
  struct Settings {
    F centre_x, centre_y;
    /// From the angle of a ray to the part of a turn at which the first colour starts on it.
    F turns_per_radian, first_turn;
    F is_logarithmic, radius, log2_of_base;
    /// The share of a turn that the first colour fills.
    F share;
    Growth<F> over_share, over_turn, back_a_turn;
    Rgba<F> first, second;
  };

  /// Along the ray through a pixel, the first colour lies in bands. Its part of the pixel is the length of those bands
  /// within half a pixel of the centre.
  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> spiral) {
    const F dx = at.x - spiral.centre_x, dy = at.y - spiral.centre_y, distance = sqrt(dx * dx + dy * dy);
    const F phase = atan2(dy, dx) * spiral.turns_per_radian + spiral.first_turn;
    const auto is_logarithmic = spiral.is_logarithmic != 0;
    const F radii = distance / spiral.radius;
    const F turns = floor(where(is_logarithmic, log2(radii) / spiral.log2_of_base, radii) - phase) + phase;
    const F start = spiral.radius * where(is_logarithmic, exp2(turns * spiral.log2_of_base), turns);

    const auto overlap = [&](const F& inner) {
      return clamp(spiral.over_share(inner) - distance, -0.5f, 0.5f) - clamp(inner - distance, -0.5f, 0.5f);
    };
    const F previous = spiral.back_a_turn(start);
    const F covered = overlap(previous) + overlap(start) + overlap(spiral.over_turn(start));
    // At the centre, and where a pixel holds more than those three bands, the colours mix in their proportions.
    const auto is_resolved = distance >= 0.5f && (start - previous >= 0.5f || distance - start >= 0.5f);
    const F share = where(is_resolved, covered, spiral.share);
    return spiral.first * share + spiral.second * (1 - share);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Format format{.alpha = Alpha::premultiplied, .light = Light::encoded};
    const Canvas canvas{params};
    const bool is_logarithmic = params.text("type") == "logarithmic";
    const double radius = limited(params.number("radius")), base = limited(params.number("base"));
    const double share = (1 + params.number("balance")) / 2, sense = params.text("direction") == "cw" ? 1 : -1;
    const auto growth_over = [&](double turns) {
      return is_logarithmic ? Growth<Constant>{std::pow(base, turns), 0} : Growth<Constant>{1, radius * turns};
    };
    // A Position is that of a pixel's corner, and the centre of the spiral is measured against the pixel's middle.
    const auto centre = [&](const char* name, double side) { return limited(params.number(name) * side) - 0.5; };
    const Settings<Constant> settings{.centre_x = centre("x", canvas.width),
                                      .centre_y = centre("y", canvas.height),
                                      .turns_per_radian = sense / (2 * std::numbers::pi),
                                      .first_turn = sense * params.number("rotation") / 360 - share / 2,
                                      .is_logarithmic = is_logarithmic,
                                      .radius = radius,
                                      .log2_of_base = std::log2(base),
                                      .share = share,
                                      .over_share = growth_over(share),
                                      .over_turn = growth_over(1),
                                      .back_a_turn = growth_over(-1),
                                      .first = colour_constant(params.colour("color1"), format),
                                      .second = colour_constant(params.colour("color2"), format)};
    return node.add_point(formula_of<Spiral>(), {.format = format, .constants = constants_of(settings)});
  }
};

const RegisterOp<Spiral> spiral;

}  // namespace
}  // namespace kiln::pattern
