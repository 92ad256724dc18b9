#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

constexpr std::array<Param, 6> gradient_params(double end) {
  // clang-format off
  return {{
      {.name = "start-x", .initial = 25, .unit = "pixels", .example = 40, .doc = "The column of the start colour."},
      {.name = "start-y", .initial = 25, .unit = "pixels", .example = 18.5, .doc = "Its row."},
      {.name = "end-x", .initial = end, .unit = "pixels", .example = 110, .doc = "A column of the end colour."},
      {.name = "end-y", .initial = end, .unit = "pixels", .example = 70, .doc = "Its row."},
      {.name = "start-color", .type = ParamType::colour, .initial = "black", .example = "gold",
       .doc = "The colour at the start. The two are mixed as encoded values, with straight alpha."},
      {.name = "end-color", .type = ParamType::colour, .initial = "white", .example = "#00308080",
       .doc = "The colour at the end and beyond."}}};
  // clang-format on
}

struct Gradient {
  /// A gradient that is shorter has no direction.
  static constexpr double least = 1e-5;

  explicit Gradient(const Params& params)
      : x(coordinate(params, "start-x")),
        y(coordinate(params, "start-y")),
        dx(coordinate(params, "end-x") - x),
        dy(coordinate(params, "end-y") - y),
        start(params.colour("start-color")),
        end(params.colour("end-color")) {}

  /// Near enough that its square is a float.
  static double coordinate(const Params& params, const char* name) {
    return std::clamp(params.number(name), -1e18, 1e18);
  }

  template <class F>
  static Rgba<F> between(const Rgba<F>& from, const Rgba<F>& to, const F& progress) {
    const F t = clamp(progress, 0, 1);
    return {mix(from.r, to.r, t), mix(from.g, to.g, t), mix(from.b, to.b, t), mix(from.a, to.a, t)};
  }

  /// The formula takes the two colours, the start, and then `more`.
  Wire add(Expansion& node, const Formula& formula, std::initializer_list<double> more) const {
    PointLayout layout{.format = {.alpha = Alpha::straight, .light = Light::encoded}};
    for (const Colour& colour : {start, end}) {
      for (const float sample : samples_of(colour, layout.format)) layout.constants.push_back(sample);
    }
    for (const double number : {x, y}) layout.constants.push_back(static_cast<float>(number));
    for (const double number : more) layout.constants.push_back(static_cast<float>(number));
    return node.add_point(formula, std::move(layout));
  }

  double x, y, dx, dy;
  Colour start, end;
};

struct LinearGradient {
  static constexpr OpInfo info{.name = "linear-gradient",
                               .summary = "A fade between two colours along a line, without end.",
                               .input = Pad::absent};
  static constexpr std::array params = gradient_params(150);
  static constexpr int inputs = 0;

  template <class F>
  static Rgba<F> pixel(Position<F> at, Rgba<F> start, Rgba<F> end, F x, F y, F per_column, F per_row) {
    return Gradient::between(start, end, (at.x - x) * per_column + (at.y - y) * per_row);
  }

  static Wire expand(Expansion& node) {
    Gradient line{node.params()};
    const double square = std::max(line.dx * line.dx + line.dy * line.dy, Gradient::least);
    if (square == Gradient::least) line.start = line.end = {.a = 0};
    return line.add(node, formula_of<LinearGradient>(), {line.dx / square, line.dy / square});
  }
};

struct RadialGradient {
  static constexpr OpInfo info{.name = "radial-gradient",
                               .summary = "A fade between two colours outwards from a point, without end.",
                               .input = Pad::absent};
  static constexpr std::array params = gradient_params(50);
  static constexpr int inputs = 0;

  template <class F>
  static Rgba<F> pixel(Position<F> at, Rgba<F> start, Rgba<F> end, F x, F y, F per_pixel) {
    const F dx = at.x - x, dy = at.y - y;
    return Gradient::between(start, end, sqrt(dx * dx + dy * dy) * per_pixel);
  }

  static Wire expand(Expansion& node) {
    Gradient ray{node.params()};
    const double radius = std::max(std::hypot(ray.dx, ray.dy), Gradient::least);
    if (radius == Gradient::least) ray.start = ray.end;
    return ray.add(node, formula_of<RadialGradient>(), {1 / radius});
  }
};

const RegisterOp<LinearGradient> linear_gradient;
const RegisterOp<RadialGradient> radial_gradient;

}  // namespace
}  // namespace kiln
