#include "ops/pattern/canvas.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <numbers>

namespace kiln::pattern {
namespace {

/// Each channel is a sum of plane waves, one from each of 100 points round an ellipse. Opposite points have the same
/// delay, so the two add up to a standing wave, which takes one cosine.
struct DiffractionPatterns {
  static constexpr OpInfo info{.name = "diffraction-patterns",
                               .summary = "The coloured fringes of light that passes a curved edge, without end.",
                               .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "red-frequency", .initial = 0.815, .min = 0, .max = 20, .example = 2, .doc = "How fine the red fringes are."},
      {.name = "green-frequency", .initial = 1.221, .min = 0, .max = 20, .example = 2.5, .doc = "The same for green."},
      {.name = "blue-frequency", .initial = 1.123, .min = 0, .max = 20, .example = 3, .doc = "The same for blue."},
      {.name = "red-contours", .initial = 0.821, .min = 0, .max = 10, .example = 3,
       .doc = "Above 1, the red of a bright fringe falls and rises again, which draws contours."},
      {.name = "green-contours", .initial = 0.821, .min = 0, .max = 10, .example = 2, .doc = "The same for green."},
      {.name = "blue-contours", .initial = 0.974, .min = 0, .max = 10, .example = 4, .doc = "The same for blue."},
      {.name = "red-sedges", .initial = 0.61, .min = 0, .max = 1, .example = 1, .doc = "The brightest that red can be."},
      {.name = "green-sedges", .initial = 0.677, .min = 0, .max = 1, .example = 0.9, .doc = "The same for green."},
      {.name = "blue-sedges", .initial = 0.636, .min = 0, .max = 1, .example = 0.8, .doc = "The same for blue."},
      {.name = "brightness", .initial = 0.066, .min = 0, .max = 1, .example = 0.2, .doc = "Multiplies the light."},
      {.name = "scattering", .initial = 37.126, .min = 0, .max = 100, .example = 20, .doc = "Also multiplies the light."},
      {.name = "polarization", .initial = -0.473, .min = -1, .max = 1, .example = 0.2,
       .doc = "Shifts the weight between the two phases of the light."},
      width_param(200), height_param(200)};
  // clang-format on

  static constexpr int pairs = 50;

  /// The table has these fields for each pair: its direction, and then a complex weight for each channel.
  enum Field : std::uint8_t { across, down, weights, fields = weights + 6 };
  /// The entries are whole multiples of this, because all pixels can then read them together, as an Index.
  static constexpr float table_unit = 0x1p-22f;

  template <class F>
  struct Beam {
    F wave_number, contours, brightest;
  };

  template <class F>
  struct Settings {
    F per_column, per_row;
    Index<F> pairs;
    F real_gain, imaginary_gain;
    Beam<F> beams[3];
  };

  /// The canvas spans this far from the middle of the pattern, each way.
  static constexpr float half_span = 5;
  static constexpr float ellipse_aspect = 0.75f, wave_amplitude = 0.04f;

  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> settings, Table<F> table) {
    const F u = at.x * settings.per_column - half_span, v = half_span - at.y * settings.per_row;
    std::array<F, 3> real, imaginary;
    for (const Index<F> pair : range(settings.pairs)) {
      const auto field = [&](int name) -> F { return table.index_at(pair * int{fields} + name); };
      const F path = (u * field(across) + v * field(down)) * table_unit;
      for (int c = 0; c < 3; ++c) {
        const F standing = cos(path * settings.beams[c].wave_number);
        real[c] += standing * field(weights + 2 * c);
        imaginary[c] += standing * field(weights + 2 * c + 1);
      }
    }
    const auto channel_of = [&](int c) {
      const Beam<F>& beam = settings.beams[c];
      // GEGL counts the point at which the ellipse closes twice.
      const F extra = (u + 2) * beam.wave_number;
      const F x = real[c] * table_unit + cos(extra), y = imaginary[c] * table_unit - sin(extra);
      return beam.brightest *
             abs(sin(beam.contours * atan(settings.real_gain * x * x + settings.imaginary_gain * y * y)));
    };
    return {channel_of(0), channel_of(1), channel_of(2), 1};
  }

  static std::vector<float> table_for(const Settings<Constant>& settings) {
    std::vector<float> table;
    const auto append = [&](double number) { table.push_back(static_cast<float>(std::round(number / table_unit))); };
    for (int pair = 0; pair < pairs; ++pair) {
      const double angle = std::numbers::pi * pair / pairs, delay = 0.5 + 1.5 * std::pow(std::cos(angle), 2);
      append(std::cos(angle));
      append(std::sin(angle) * ellipse_aspect);
      for (const Beam<Constant>& beam : settings.beams) {
        append(2 * std::cos(delay * beam.wave_number.value));
        append(-2 * std::sin(delay * beam.wave_number.value));
      }
    }
    return table;
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const auto beam_of = [&](const std::string& colour) -> Beam<Constant> {
      return {4 * params.number(colour + "-frequency"), params.number(colour + "-contours"),
              params.number(colour + "-sedges")};
    };
    const Canvas canvas{params};
    const double gain = params.number("brightness") * params.number("scattering") * wave_amplitude * wave_amplitude;
    const double slant = params.number("polarization") * std::numbers::pi / 2;
    const Settings<Constant> settings{.per_column = 2 * half_span / std::max(canvas.width - 1, 1.0),
                                      .per_row = 2 * half_span / std::max(canvas.height - 1, 1.0),
                                      .pairs = pairs,
                                      .real_gain = gain * (std::cos(slant) + std::sin(slant)),
                                      .imaginary_gain = gain * (std::cos(slant) - std::sin(slant)),
                                      .beams = {beam_of("red"), beam_of("green"), beam_of("blue")}};
    const Format format{.light = Light::encoded};
    return node.add_point(formula_of<DiffractionPatterns>(),
                          {.format = format, .constants = constants_of(settings), .table = table_for(settings)});
  }
};

const RegisterOp<DiffractionPatterns> diffraction_patterns;

}  // namespace
}  // namespace kiln::pattern
