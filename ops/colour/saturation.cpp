#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct ScaleAboutLuminance {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F scale, F red_weight, F green_weight, F blue_weight) {
    const F y = in.r * red_weight + in.g * green_weight + in.b * blue_weight;
    return map_rgb(in, [&](F c) { return mix(y, c, scale); });
  }
};

// The next two work on XYZ over that of white, which is what the space below calls red, green and blue.

struct ScaleLabChroma {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F scale) {
    constexpr float knee = 6.0f / 29, slope = 3 * knee * knee, foot = 4.0f / 29;
    const auto compress = [&](F t) { return where(t > knee * knee * knee, pow(t, 1.0f / 3), t * (1 / slope) + foot); };
    const auto expand = [&](F f) { return where(f > knee, f * f * f, (f - foot) * slope); };
    const F lightness = compress(in.g);
    return {expand(mix(lightness, compress(in.r), scale)), in.g, expand(mix(lightness, compress(in.b), scale)), in.a};
  }
};

constexpr std::array<float, 3> d50_white{0.9642029f, 1, 0.8249053f};

struct ScaleUvChroma {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F scale) {
    constexpr float white_sum = d50_white[0] + 15 + 3 * d50_white[2];
    const F x = in.r * d50_white[0], y = in.g, sum = x + 15 * y + 3 * d50_white[2] * in.b;
    const F u = mix(4 * d50_white[0] / white_sum, 4 * x / sum, scale), v = mix(9 / white_sum, 9 * y / sum, scale);
    const auto defined = abs(sum) > 1e-10f && abs(v) > 1e-10f;
    const F unit = y / (4 * v);
    return {where(defined, 9 / d50_white[0] * u * unit, in.r), y,
            where(defined, (12 - 3 * u - 20 * v) * unit / d50_white[2], in.b), in.a};
  }
};

Format relative_xyz(Format format) {
  format.space = std::make_shared<ColourSpace>(
      ColourSpace{.name = "XYZ", .to_xyz = {d50_white[0], 0, 0, 0, d50_white[1], 0, 0, 0, d50_white[2]}});
  return format;
}

struct Saturation {
  enum class Model : std::uint8_t { native, lab, yuv };

  static constexpr OpInfo info{.name = "saturation", .summary = "Makes colours more or less vivid."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "scale", .initial = 1, .min = 0, .max = 10, .example = 1.3, .doc = "0 gives grey, and 1 changes nothing."},
      {.name = "colorspace", .type = ParamType::choice, .initial = "native", .choices = "native cie-lab cie-yuv",
       .doc = "Where the distance from grey is scaled: in linear RGB, or in one of CIE's models."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    require_colour(input);
    const Format format = input.format().working(Light::linear, Alpha::straight);
    const auto scale = static_cast<float>(node.params().number("scale"));
    const auto model = node.params().choice<Model>("colorspace");
    if (model == Model::native || format.colours == 1) {
      const std::array<float, 9>& to_xyz = format.colour_space().to_xyz;
      return node.add_point(formula_of<ScaleAboutLuminance>(),
                            {{{input, format}}, format, {scale, to_xyz[3], to_xyz[4], to_xyz[5]}});
    }
    const Format xyz = relative_xyz(format);
    const Formula& formula = model == Model::lab ? formula_of<ScaleLabChroma>() : formula_of<ScaleUvChroma>();
    return node.add_copy(node.add_point(formula, {{{input, xyz}}, xyz, {scale}}), format, input.bounds());
  }
};

const RegisterOp<Saturation> saturation;

}  // namespace
}  // namespace kiln
