#include "ops/colour/components.hpp"

#include <fmt/format.h>
#include <kiln/engine/maths.hpp>

#include <numbers>

namespace kiln::recolour {
namespace {

constexpr Param frequency_param(const char* name, double example, const char* doc) {
  return {.name = name, .initial = 1, .min = 0, .max = 20, .example = example, .doc = doc};
}

constexpr Param phase_param(const char* name, double example, const char* doc) {
  return {.name = name, .initial = 0, .min = 0, .max = 360, .unit = "degrees", .example = example, .doc = doc};
}

constexpr Param keep_param(const char* name, const char* doc) {
  return {.name = name, .type = ParamType::boolean, .initial = false, .doc = doc};
}

struct AlienMap {
  enum class Components : std::uint8_t { rgb, hsl };

  // The hue of a colour that is almost grey jumps with a rounding error.
  static constexpr OpInfo info{.name = "alien-map",
                               .summary = "Sends each component of a colour through a sine wave.",
                               .tolerance = 1e-4,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "color-model", .type = ParamType::choice, .initial = "rgb", .choices = "rgb hsl",
       .doc = "The three components: encoded red, green and blue, or hue, saturation and lightness."},
      frequency_param("cpn-1-frequency", 2.5, "How many waves lie between 0 and 1 of the first component."),
      frequency_param("cpn-2-frequency", 0.6, "The same for the second."),
      frequency_param("cpn-3-frequency", 1.7, "The same for the third."),
      phase_param("cpn-1-phaseshift", 40, "The phase of the first component's wave, where that component is 0.5."),
      phase_param("cpn-2-phaseshift", 200, "The same for the second."),
      phase_param("cpn-3-phaseshift", 90, "The same for the third."),
      keep_param("cpn-1-keep", "Leaves the first component as it is."),
      keep_param("cpn-2-keep", "The same for the second."),
      keep_param("cpn-3-keep", "The same for the third.")};
  // clang-format on

  template <class F>
  struct Wave {
    F frequency, phase, keeps;
  };

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Wave<F> first, Wave<F> second, Wave<F> third) {
    const auto waved = [](const F& c, const Wave<F>& wave) {
      const F angle = std::numbers::pi_v<float> * wave.frequency * (2 * c - 1) + wave.phase;
      return where(wave.keeps > 0, c, 0.5f + 0.5f * sin(angle));
    };
    return {waved(in.r, first), waved(in.g, second), waved(in.b, third), in.a};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const auto wave = [&](int component) {
      const auto name = [&](const char* ending) { return fmt::format("cpn-{}-{}", component, ending); };
      return Wave<Constant>{given.number(name("frequency")), radians(given.number(name("phaseshift"))),
                            given.boolean(name("keep"))};
    };
    const std::vector<float> waves = constants_of(wave(1), wave(2), wave(3));
    const Format encoded = colour::colour_input(node, Light::encoded);
    if (given.choice<Components>("color-model") == Components::hsl) {
      return colour::apply_in(node, colour::Model::hsl, colour::coloured_if(!given.boolean("cpn-2-keep"), encoded),
                              formula_of<AlienMap>(), {.constants = waves});
    }
    const Format format = colour::coloured_if(waves != constants_of(wave(1), wave(1), wave(1)), encoded);
    return node.add_point(formula_of<AlienMap>(), {{{node.input(), format}}, format, waves});
  }
};

const RegisterOp<AlienMap> alien_map;

}  // namespace
}  // namespace kiln::recolour
