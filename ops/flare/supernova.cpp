#include "ops/colour/models.hpp"
#include "ops/flare/spot.hpp"
#include "ops/noise/twister.hpp"

#include <kiln/engine/point_op.hpp>

#include <numbers>

namespace kiln::flare {
namespace {

struct Supernova {
  static constexpr OpInfo info{.name = "supernova", .summary = "Adds a bright star with many random rays."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "center-x", .initial = 0.5, .example = 0.3, .doc = "The star's place, as a share of the width."},
      {.name = "center-y", .initial = 0.5, .example = 0.4, .doc = "Its place as a share of the height."},
      {.name = "radius", .type = ParamType::integer, .initial = 20, .min = 1, .max = 20000, .unit = "pixels",
       .example = 6, .doc = "The radius of its core. The glow beyond falls as one over the distance."},
      {.name = "spokes-count", .type = ParamType::integer, .initial = 100, .min = 1, .max = 1024, .example = 30,
       .doc = "The number of rays."},
      {.name = "random-hue", .type = ParamType::integer, .initial = 0, .min = 0, .max = 360, .unit = "degrees",
       .example = 90, .doc = "The hue of each ray differs from that of the last by up to half of this."},
      {.name = "color", .type = ParamType::colour, .initial = "blue", .example = "orange",
       .doc = "The colour of the glow. Its alpha is ignored."},
      seed_param};
  // clang-format on

  template <class F>
  struct Star {
    F x, y, per_radius, spokes;
    Rgba<F> colour;
  };

  /// The table has the strength of each spoke, and how far its hue is turned. It starts again after the last spoke.
  static std::vector<float> table_of_spokes(const Params& params) {
    constexpr int draws_for_strength = 6;
    const auto spokes = static_cast<std::size_t>(params.integer("spokes-count"));
    const double widest_turn = static_cast<double>(params.integer("random-hue")) / 360;
    Twister twister{seed_of(params)};
    std::vector<float> table;
    double turn = 0;
    for (std::size_t spoke = 0; spoke < spokes; ++spoke) {
      double sum = 0;
      for (int draw = 0; draw < draws_for_strength; ++draw) sum += twister.real();
      turn += widest_turn * twister.real(-0.5, 0.5);
      table.insert(table.end(), {static_cast<float>(sum / draws_for_strength), static_cast<float>(turn)});
    }
    table.insert(table.end(), {table[0], table[1]});
    return table;
  }

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, Star<F> star, Table<F> spokes) {
    const F u = (at.x - star.x) * star.per_radius, v = (at.y - star.y) * star.per_radius;
    constexpr float first_spoke = 0.51f, turns_per_radian = 0.5f * std::numbers::inv_pi_v<float>;
    const F place = fract(atan2(u, v) * turns_per_radian + first_spoke) * star.spokes;
    const F spoke = min(floor(place), star.spokes - 1), entry = 2 * spoke, share = place - spoke;
    const F strength = mix(spokes[entry], spokes[entry + 2], share);
    const colour::Hsv<F> base = colour::hsv_of(star.colour);
    const auto turned = [&](const F& turn) {
      return colour::rgb_of(colour::Hsv<F>{base.hue + turn, base.saturation, base.value}, F{1});
    };
    const Rgba<F> before = turned(spokes[entry + 1]), tint = before + (turned(spokes[entry + 3]) - before) * share;

    const F glow = 0.9f / (sqrt(u * u + v * v) + 0.001f), cover = min(glow, 1), alpha = in.a + (1 - in.a) * cover;
    const F ray = min(strength * strength * glow, 1), share_of_tint = where(alpha > 0, cover / alpha, 1);
    const auto lit = [&](const F& c, const F& of_tint) {
      const F ground = where(glow > 1, of_tint * glow, mix(c, of_tint, share_of_tint));
      // The star stops at white, but leaves alone what was brighter already.
      return min(ground + ray, max(c, 1));
    };
    return {lit(in.r, tint.r), lit(in.g, tint.g), lit(in.b, tint.b), alpha};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    Format format = colour::colour_input(node, Light::encoded);
    if (!params.colour("color").is_grey()) format.colours = 3;
    const Region& bounds = node.input().bounds();
    const Spot centre = spot_of(node, "center-x", "center-y");
    const Star<Constant> star{.x = static_cast<double>(bounds.x) + centre.x,
                              .y = static_cast<double>(bounds.y) + centre.y,
                              .per_radius = 1.0 / static_cast<double>(params.integer("radius")),
                              .spokes = params.integer("spokes-count"),
                              .colour = colour_constant(params.colour("color"), format)};
    return node.add_point(formula_of<Supernova>(),
                          {{{node.input(), format}}, format, constants_of(star), table_of_spokes(params)});
  }
};

const RegisterOp<Supernova> supernova;

}  // namespace
}  // namespace kiln::flare
