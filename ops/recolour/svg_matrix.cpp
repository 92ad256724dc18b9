// The four types of SVG's feColorMatrix. As in GEGL, they work on premultiplied linear colours.

#include "ops/colour/models.hpp"

#include <fmt/format.h>
#include <kiln/engine/maths.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::recolour {
namespace {

/// The weights of red, green, blue and alpha in a new channel, and then a constant.
using MatrixRow = std::array<double, 5>;
using ColourMatrix = std::array<MatrixRow, 4>;

struct ApplyMatrix {
  template <class F>
  struct Row {
    Rgba<F> weight;
    F offset;
  };

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Row<F> red, Row<F> green, Row<F> blue, Row<F> alpha) {
    const auto channel = [&](const Row<F>& row) {
      const Rgba<F> terms = in * row.weight;
      return terms.r + terms.g + terms.b + terms.a + row.offset;
    };
    return {channel(red), channel(green), channel(blue), channel(alpha)};
  }
};

/// Whether two rows give the same, but for rounding, for every grey.
bool agree_on_grey(const MatrixRow& a, const MatrixRow& b) {
  constexpr double rounding = 1e-9;
  return std::abs((a[0] + a[1] + a[2]) - (b[0] + b[1] + b[2])) < rounding && a[3] == b[3] && a[4] == b[4];
}

Wire apply_matrix(Expansion& node, const ColourMatrix& matrix) {
  const auto& [red, green, blue, alpha] = matrix;
  Format format = colour::coloured_if(!agree_on_grey(red, green) || !agree_on_grey(red, blue),
                                      colour::colour_input(node, Light::linear));
  const bool keeps_opaque = alpha[0] == 0 && alpha[1] == 0 && alpha[2] == 0 && alpha[3] + alpha[4] == 1;
  if (format.has_alpha() || !keeps_opaque) format.alpha = Alpha::premultiplied;
  std::vector<float> constants;
  for (const MatrixRow& row : matrix) constants.insert(constants.end(), row.begin(), row.end());
  return node.add_point(formula_of<ApplyMatrix>(), {{{node.input(), format}}, format, std::move(constants)});
}

/// The parameter `values`, which has `count` numbers or none.
std::vector<double> values_given(const Params& params, std::size_t count) {
  std::vector<double> values = params.has("values") ? params.numbers("values") : std::vector<double>{};
  if (!values.empty() && values.size() != count) {
    throw Error(fmt::format("'values' has {} numbers, and needs {}", values.size(), count));
  }
  return values;
}

/// Keeps luminance. A colour's difference from its grey is multiplied by `along`, and that difference after a quarter
/// turn by `across`. The coefficients are those of W3C's Filter Effects.
ColourMatrix about_grey(double along, double across) {
  constexpr std::array luminance{0.213, 0.715, 0.072};
  constexpr double quarter_turn[3][3]{{-0.213, -0.715, 0.928}, {0.143, 0.140, -0.283}, {-0.787, 0.715, 0.072}};
  ColourMatrix matrix{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      matrix[row][column] =
          std::lerp(luminance[column], row == column ? 1 : 0, along) + quarter_turn[row][column] * across;
    }
  }
  matrix[3][3] = 1;
  return matrix;
}

constexpr Param values_param(const char* example, const char* doc) {
  return {.name = "values", .type = ParamType::numbers, .example = example, .doc = doc};
}

struct SvgMatrix {
  static constexpr OpInfo info{.name = "svg-matrix",
                               .summary = "Multiplies premultiplied linear red, green, blue and alpha by a matrix."};
  static constexpr Param params[]{
      values_param("0.2,0.7,0,0.1,0,0,0.5,0.5,0,0,0.9,0,0,0,0.05,0,0,0,0.8,0.2",
                   "Five numbers for each new channel: the weights of the four old ones, and a constant. Without them "
                   "nothing changes.")};

  static Wire expand(Expansion& node) {
    ColourMatrix matrix{};
    const std::size_t columns = matrix.front().size();
    const std::vector<double> values = values_given(node.params(), matrix.size() * columns);
    for (std::size_t i = 0; i < values.size(); ++i) matrix.at(i / columns).at(i % columns) = values[i];
    return values.empty() ? node.input() : apply_matrix(node, matrix);
  }
};

struct SvgSaturate {
  static constexpr OpInfo info{.name = "svg-saturate", .summary = "Scales saturation by SVG's matrix."};
  static constexpr Param params[]{values_param("0.4", "One number. 0 gives grey, and 1 or none changes nothing.")};

  static Wire expand(Expansion& node) {
    const std::vector<double> scale = values_given(node.params(), 1);
    return scale.empty() ? node.input() : apply_matrix(node, about_grey(scale.front(), 0));
  }
};

struct SvgHueRotate {
  static constexpr OpInfo info{.name = "svg-huerotate", .summary = "Turns hues by SVG's matrix."};
  static constexpr Param params[]{
      values_param("120", "One angle in degrees, from red towards yellow. Without it nothing changes.")};

  static Wire expand(Expansion& node) {
    const std::vector<double> degrees = values_given(node.params(), 1);
    if (degrees.empty()) return node.input();
    const double angle = radians(std::fmod(degrees.front(), 360));
    return apply_matrix(node, about_grey(std::cos(angle), std::sin(angle)));
  }
};

struct SvgLuminanceToAlpha {
  static constexpr OpInfo info{.name = "svg-luminancetoalpha",
                               .summary = "Makes black whose alpha is the input's luminance times its alpha."};

  static Wire expand(Expansion& node) {
    ColourMatrix matrix{};
    matrix.back() = {0.2125, 0.7154, 0.0721, 0, 0};
    return apply_matrix(node, matrix);
  }
};

const RegisterOp<SvgMatrix> svg_matrix;
const RegisterOp<SvgSaturate> svg_saturate;
const RegisterOp<SvgHueRotate> svg_hue_rotate;
const RegisterOp<SvgLuminanceToAlpha> svg_luminance_to_alpha;

}  // namespace
}  // namespace kiln::recolour
