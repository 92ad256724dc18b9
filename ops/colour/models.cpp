#include "ops/colour/models.hpp"

#include <cmath>

namespace kiln::colour {

Format colour_input(const Expansion& node, Light light) {
  require_colour(node.input());
  return node.input().format().working(light, Alpha::straight);
}

Format coloured_if(bool tints, Format format) {
  if (tints) format.colours = 3;
  return format;
}

Format with_srgb_curve(const Format& format) {
  Format encoded = format.working(Light::encoded, Alpha::straight);
  if (encoded.space && encoded.space->curve != ToneCurve{}) {
    encoded.space = std::make_shared<ColourSpace>(ColourSpace{.to_xyz = encoded.space->to_xyz});
  }
  return encoded;
}

Format relative_xyz(const Format& format) {
  static const auto space = std::make_shared<const ColourSpace>(
      ColourSpace{.name = "XYZ", .to_xyz = {0.9642029f, 0, 0, 0, 1, 0, 0, 0, 0.8249053f}});
  Format xyz = format.working(Light::linear, Alpha::straight);
  xyz.space = space;
  return xyz;
}

Wire apply_in(Expansion& node, const Format& format, const Formula& formula, std::vector<float> constants) {
  const Wire& input = node.input();
  Wire result = node.add_point(formula, {{{input, format}}, format, std::move(constants)});
  Format linear = format.working(Light::linear, Alpha::straight);
  linear.space = input.format().space;
  return linear == format ? result : node.add_copy(result, linear, input.bounds());
}

std::vector<float> rgba_in(Format format, const Colour& colour) {
  format.colours = 3;
  format.alpha = Alpha::straight;
  const std::array<float, 4> samples = samples_of(colour, format);
  return {samples.begin(), samples.end()};
}

Lab<Constant> lab_constant(const Colour& colour) {
  const auto curve = [](double t) {
    return t > lab_knee * lab_knee * lab_knee ? std::cbrt(t) : t / lab_slope + lab_foot;
  };
  const std::array<float, 4> xyz = samples_of(colour, relative_xyz({}));
  const double x = curve(xyz[0]), y = curve(xyz[1]), z = curve(xyz[2]);
  return {116 * y - 16, 500 * (x - y), 200 * (y - z)};
}

}  // namespace kiln::colour
