#include "ops/colour/models.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::colour {
namespace {

struct ScaleAboutLuminance {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F scale, F red_weight, F green_weight, F blue_weight) {
    const F y = in.r * red_weight + in.g * green_weight + in.b * blue_weight;
    return map_rgb(in, [&](F c) { return mix(y, c, scale); });
  }
};

struct ScaleLabChroma {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz, F scale) {
    const Lab<F> lab = lab_of(xyz);
    return xyz_of(Lab<F>{lab.lightness, lab.a * scale, lab.b * scale}, xyz.a);
  }
};

/// CIE's u'v', which GEGL takes of XYZ over that of white.
struct ScaleUvChroma {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz, F scale) {
    const F x = xyz.r, y = xyz.g, sum = x + 15 * y + 3 * xyz.b;
    const F u = mix(4.0f / 19, 4 * x / sum, scale), v = mix(9.0f / 19, 9 * y / sum, scale);
    const auto defined = abs(sum) > 1e-10f && abs(v) > 1e-10f;
    const F unit = y / (4 * v);
    return {where(defined, 9 * u * unit, x), y, where(defined, (12 - 3 * u - 20 * v) * unit, xyz.b), xyz.a};
  }
};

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
    const Formula& formula = model == Model::lab ? formula_of<ScaleLabChroma>() : formula_of<ScaleUvChroma>();
    return apply_in(node, relative_xyz(format), formula, {scale});
  }
};

const RegisterOp<Saturation> saturation;

}  // namespace
}  // namespace kiln::colour
