// The ops that move pixels to and fro: in straight waves, and in rings.

#include "ops/distort/distortion.hpp"

#include <algorithm>

namespace kiln::distort {
namespace {

// clang-format off
constexpr Param amplitude_param{.name = "amplitude", .initial = 25, .min = 0, .max = 1000, .unit = "pixels", .example = 4.5,
                                .doc = "How far pixels move each way. The bounds grow by as much."};
constexpr Param phase_param{.name = "phi", .initial = 0, .min = -1, .max = 1, .example = 0.3,
                            .doc = "Moves the waves along by this share of a period."};
// clang-format on

Region bounds_for_waves(const Expansion& node) {
  const auto margin = static_cast<std::int64_t>(node.params().number("amplitude"));
  return intersection(node.input().bounds().grown(margin, margin), Region::everywhere());
}

struct Ripple {
  static constexpr OpInfo info{.name = "ripple", .summary = "Bends the picture into straight, parallel waves."};
  // clang-format off
  static constexpr Param params[]{
      amplitude_param,
      {.name = "period", .initial = 200, .min = 0, .max = 1000, .unit = "pixels", .example = 23,
       .doc = "The distance from one crest to the next."},
      phase_param,
      {.name = "angle", .initial = 0, .min = -180, .max = 180, .unit = "degrees", .example = 35,
       .doc = "The direction in which the waves run, anticlockwise from the right. Pixels move across it."},
      sampler_param("cubic"),
      {.name = "wave-type", .type = ParamType::choice, .initial = "sine", .choices = "sine triangle sawtooth",
       .doc = "The shape of a wave."},
      abyss_param("none"),
      {.name = "tileable", .type = ParamType::boolean, .initial = false,
       .doc = "Adjusts the period and the angle, so that whole waves fit the input's width and height."}};
  // clang-format on

  enum Shape : std::uint8_t { sine, triangle, sawtooth };

  template <class F>
  struct Wave {
    /// The periods for each pixel along x and y, and those at the input's corner.
    F frequency_x, frequency_y, phase;
    /// How far a crest moves a pixel.
    Position<F> swing;
    F shape;
  };

  template <class F>
  static Position<F> source(Position<F> to, Wave<F> wave) {
    const F periods = to.x * wave.frequency_x + to.y * wave.frequency_y + wave.phase;
    const F straight =
        where(wave.shape == float{triangle}, abs(4 * fract(periods + 0.75f) - 2), 2 * fract(periods + 0.5f)) - 1;
    const F height = where(wave.shape == float{sine}, sin(full_turn * fract(periods)), straight);
    return to + wave.swing * clamp(height, -1, 1);
  }

  static Wave<Constant> wave_of(const Expansion& node) {
    constexpr double shortest_period = 1e-4;
    const Params& params = node.params();
    const double period = params.number("period"), angle = radians(params.number("angle"));
    if (period < shortest_period) return {};
    double along_x = std::cos(angle) / period, along_y = -std::sin(angle) / period;
    if (params.boolean("tileable")) {
      const auto [width, height] = input_size(node);
      along_x = std::round(along_x * width) / width;
      along_y = std::round(along_y * height) / height;
    }
    const double frequency = std::hypot(along_x, along_y);
    if (frequency == 0) return {};

    // As in GEGL, the waves stay in their place on the plane, and phi moves a sine the other way from the rest.
    const auto shape = params.choice<Shape>("wave-type");
    const auto [x, y] = remap_origin(node.input().bounds());
    const double phase = x * along_x + y * along_y + (shape == sine ? 1 : -1) * params.number("phi");
    const double reach = params.number("amplitude") / frequency;
    return {along_x, along_y, std::remainder(phase, 1), {-along_y * reach, along_x * reach}, static_cast<int>(shape)};
  }

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    return add_remap(node, remap_of<Ripple>(),
                     {.image = sampled_input(node, node.params().choice<Edge>("abyss-policy")),
                      .constants = constants_of(wave_of(node)),
                      .sampler = node.params().choice<Sampler>("sampler-type"),
                      .bounds = bounds_for_waves(node)});
  }
};

struct Waves {
  static constexpr OpInfo info{.name = "waves", .summary = "Bends the picture into rings, as a stone does water."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 0.5, .example = 0.3, .doc = "The middle of the rings, as a share of the input's width."},
      {.name = "y", .initial = 0.5, .example = 0.6, .doc = "The same as a share of its height."},
      amplitude_param,
      {.name = "period", .initial = 100, .min = 0.1, .max = 1000, .unit = "pixels", .example = 17,
       .doc = "The distance from one ring to the next."},
      phase_param,
      {.name = "aspect", .initial = 1, .min = 0.1, .max = 10, .example = 1.6, .doc = "A ring's width over its height."},
      sampler_param("cubic"),
      {.name = "clamp", .type = ParamType::boolean, .initial = false,
       .doc = "Repeats the input's edge outside it. Otherwise it is clear there."}};
  // clang-format on

  template <class F>
  struct Rings {
    Position<F> centre;
    /// Turns the rings into circles.
    Position<F> stretch;
    F amplitude, frequency, phase;
  };

  template <class F>
  static Position<F> source(Position<F> to, Rings<F> rings) {
    const Position<F> offset = (to - rings.centre) * rings.stretch;
    const F distance = length(offset);
    const F height = rings.amplitude * sin(full_turn * fract(distance * rings.frequency + rings.phase));
    // As in GEGL, the height moves a pixel along the diagonal, and only one further step leads away from the centre.
    const Position<F> outwards = where(distance > 0, min(max(offset / distance, -1), 1), 0);
    return to + (outwards + height) / rings.stretch;
  }

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    const Params& params = node.params();
    const auto [width, height] = input_size(node);
    const double aspect = params.number("aspect");
    const Rings<Constant> rings{.centre = {params.number("x") * width - 0.5, params.number("y") * height - 0.5},
                                .stretch = {std::max(1.0, 1 / aspect), std::max(1.0, aspect), 1},
                                .amplitude = params.number("amplitude"),
                                .frequency = 1 / params.number("period"),
                                .phase = params.number("phi")};
    return add_remap(node, remap_of<Waves>(),
                     {.image = sampled_input(node, params.boolean("clamp") ? Edge::clamp : Edge::none),
                      .constants = constants_of(rings),
                      .sampler = params.choice<Sampler>("sampler-type"),
                      .bounds = bounds_for_waves(node)});
  }
};

const RegisterOp<Ripple> ripple;
const RegisterOp<Waves> waves;

}  // namespace
}  // namespace kiln::distort
