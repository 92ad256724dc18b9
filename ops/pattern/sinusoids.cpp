// Patterns that are made of plane waves.

#include "ops/noise/twister.hpp"
#include "ops/pattern/canvas.hpp"
#include "ops/pattern/signed_power.hpp"

#include <kiln/engine/point_op.hpp>

#include <numbers>

namespace kiln::pattern {
namespace {

/// The phase of a plane wave, in radians.
template <class F>
struct PlaneWave {
  F per_column, per_row, at_origin;

  F phase(const F& x, const F& y) const { return x * per_column + y * per_row + at_origin; }
};

struct LinearSinusoid {
  static constexpr OpInfo info{.name = "linear-sinusoid",
                               .summary = "The sum of two straight grey waves, without end.",
                               .input = Pad::absent,
                               .light = Light::encoded};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x-period", .initial = 128, .min = 0, .unit = "pixels", .example = 21.5,
       .doc = "The length of the first wave. If either length is 0, the result is flat."},
      {.name = "y-period", .initial = 128, .min = 0, .unit = "pixels", .example = 40, .doc = "That of the second."},
      {.name = "x-amplitude", .initial = 0, .example = 0.5, .doc = "The first wave spans half of 2^x-amplitude."},
      {.name = "y-amplitude", .initial = 0, .example = -1, .doc = "The same for the second."},
      {.name = "x-phase", .initial = 0, .unit = "pixels", .example = 7, .doc = "Moves the first wave backwards."},
      {.name = "y-phase", .initial = 0, .unit = "pixels", .example = -3.5, .doc = "The same for the second."},
      {.name = "angle", .initial = 90, .min = 0, .max = 360, .unit = "degrees", .example = 60,
       .doc = "From the direction of the first wave to that of the second, anticlockwise."},
      {.name = "offset", .initial = 0, .example = 0.1, .doc = "Is added to the values, which lie about 0.5."},
      exponent_param,
      {.name = "x-offset", .initial = 0, .unit = "pixels", .example = 12.5, .doc = "Moves the pattern to the right."},
      {.name = "y-offset", .initial = 0, .unit = "pixels", .example = -4, .doc = "Moves it down."},
      {.name = "rotation", .initial = 0, .min = 0, .max = 360, .unit = "degrees", .example = 20,
       .doc = "Turns the pattern anticlockwise."},
      {.name = "supersampling", .type = ParamType::integer, .initial = 1, .min = 1, .max = 8, .example = 2,
       .doc = "Each pixel is the mean of this many samples along each side."}};
  // clang-format on

  template <class F>
  struct Ripple {
    PlaneWave<F> wave;
    F amplitude;
  };

  template <class F>
  struct Settings {
    Ripple<F> first, second;
    F mean;
    SignedPower<F> curve;
    Index<F> samples;
    F sample_spacing;
  };

  static Ripple<Constant> ripple_of(const Params& params, const std::string& axis, double degrees) {
    if (params.number("x-period") == 0 || params.number("y-period") == 0) return {};
    const double period = std::max(params.number(axis + "-period"), 1 / largest_factor);
    const double across = std::cos(radians(degrees)), down = -std::sin(radians(degrees));
    const double shift = limited(params.number(axis + "-phase")) - limited(params.number("x-offset")) * across -
                         limited(params.number("y-offset")) * down;
    const double per_pixel = 2 * std::numbers::pi / period;
    return {.wave = {across * per_pixel, down * per_pixel, std::fmod(shift, period) * per_pixel},
            .amplitude = power_of_two(params.number(axis + "-amplitude")) / 4};
  }

  static Settings<Constant> prepare(const Expansion& node) {
    const Params& params = node.params();
    const std::int64_t samples = params.integer("supersampling");
    return {.first = ripple_of(params, "x", params.number("rotation")),
            .second = ripple_of(params, "y", params.number("rotation") + params.number("angle")),
            .mean = 0.5 + limited(params.number("offset")),
            .curve = SignedPower<Constant>::of(params),
            .samples = samples,
            .sample_spacing = 1.0 / static_cast<double>(samples)};
  }

  template <class F>
  static F channel(Position<F> at, Settings<F> settings) {
    const auto within_pixel = [&](const F& sample) { return (sample + 0.5f) * settings.sample_spacing - 0.5f; };
    F sum = 0;
    for (const Index<F> row : range(settings.samples)) {
      for (const Index<F> column : range(settings.samples)) {
        const F x = at.x + within_pixel(column), y = at.y + within_pixel(row);
        const auto height_of = [&](const Ripple<F>& ripple) { return ripple.amplitude * cos(ripple.wave.phase(x, y)); };
        sum += settings.curve(settings.mean - height_of(settings.first) - height_of(settings.second));
      }
    }
    return sum * settings.sample_spacing * settings.sample_spacing;
  }
};

struct Sinus {
  enum class Blend : std::uint8_t { linear, bilinear, sinusoidal };

  static constexpr OpInfo info{.name = "sinus",
                               .summary = "Swirling bands of two colours, from three random waves, without end.",
                               .input = Pad::absent,
                               .light = Light::encoded};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x-scale", .initial = 15, .min = 0.0001, .unit = "radians", .example = 30,
       .doc = "The most by which a wave advances over the width."},
      {.name = "y-scale", .initial = 15, .min = 0.0001, .unit = "radians", .example = 22,
       .doc = "The same over the height."},
      {.name = "complexity", .initial = 1, .min = 0, .max = 15, .example = 3,
       .doc = "How many bands lie between the lowest and the highest sum of the waves."},
      seed_param,
      {.name = "tiling", .type = ParamType::boolean, .initial = true,
       .doc = "Makes the pattern repeat with the width and the height."},
      {.name = "perturbation", .type = ParamType::boolean, .initial = true,
       .doc = "Lets the waves run in any direction. Otherwise they run along the axes."},
      {.name = "color1", .type = ParamType::colour, .initial = "yellow", .example = "#ff800080",
       .doc = "The colour at which a band starts. The two are mixed as encoded values, with straight alpha."},
      {.name = "color2", .type = ParamType::colour, .initial = "blue", .example = "navy", .doc = "The other colour."},
      {.name = "blend-mode", .type = ParamType::choice, .initial = "sinusoidal", .choices = "linear bilinear sinusoidal",
       .doc = "How the colour changes across a band: as a sawtooth, a triangle or a sine."},
      {.name = "blend-power", .initial = 0, .min = -7.5, .max = 7.5, .example = 1,
       .doc = "Above 0 gives more room to the first colour, and below 0 to the second."},
      width_param(), height_param()};
  // clang-format on

  template <class F>
  struct Settings {
    PlaneWave<F> waves[3];
    F bands, blend, power;
    Rgba<F> first, second;
  };

  static Settings<Constant> prepare(const Expansion& node) {
    constexpr double turn = 2 * std::numbers::pi;
    const Params& params = node.params();
    Twister twister{seed_of(params)};
    const auto draw_advance = [&](const char* scale, bool is_perturbation) {
      if (is_perturbation && !params.boolean("perturbation")) {
        twister.draw();  // This keeps the later numbers those of GEGL.
        return 0.0;
      }
      const double advance = twister.real(-1, 1) * limited(params.number(scale));
      return params.boolean("tiling") ? turn * std::trunc(advance / turn + 0.5) : advance;
    };
    const Canvas canvas{params};
    const auto draw_wave = [&](bool runs_down) -> PlaneWave<Constant> {
      return {draw_advance("x-scale", runs_down) / canvas.width, draw_advance("y-scale", !runs_down) / canvas.height,
              twister.real(0, turn)};
    };
    const Format encoded{.light = Light::encoded};
    return {.waves = {draw_wave(true), draw_wave(true), draw_wave(false)},
            .bands = params.number("complexity"),
            .blend = params.choice<int>("blend-mode"),
            .power = std::exp(params.number("blend-power")),
            .first = colour_constant(params.colour("color1"), encoded),
            .second = colour_constant(params.colour("color2"), encoded)};
  }

  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> settings) {
    const auto wave = [&](int i) { return sin(settings.waves[i].phase(at.x, at.y)); };
    // The third wave shifts the weight between the other two.
    const F shift = wave(2), height = (4 + wave(0) * (2 + shift) + wave(1) * (2 - shift)) * 0.125f;
    const F sawtooth = fract(settings.bands * height), sine = sin(sawtooth * std::numbers::pi_v<float>);
    const auto is = [&](Blend blend) { return settings.blend == static_cast<float>(blend); };
    const F share =
        where(is(Blend::linear), sawtooth, where(is(Blend::bilinear), 1 - abs(2 * sawtooth - 1), sine * sine));
    return settings.first + (settings.second - settings.first) * pow(share, settings.power);
  }
};

const RegisterPointOp<LinearSinusoid> linear_sinusoid;
const RegisterPointOp<Sinus> sinus;

}  // namespace
}  // namespace kiln::pattern
