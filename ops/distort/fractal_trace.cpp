#include "ops/distort/distortion.hpp"

#include <algorithm>

namespace kiln::distort {
namespace {

constexpr Param plane_param(const char* name, double initial, double example, const char* doc) {
  return {.name = name, .initial = initial, .min = -50, .max = 50, .example = example, .doc = doc};
}

struct FractalTrace {
  static constexpr OpInfo info{
      .name = "fractal-trace",
      .summary = "Takes each pixel from where a few steps of the Mandelbrot or Julia iteration lead."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "fractal", .type = ParamType::choice, .initial = "mandelbrot", .choices = "mandelbrot julia",
       .doc = "Each step squares a complex number. Then mandelbrot adds the pixel's own number, and julia a constant."},
      plane_param("x1", -1, -1.3, "The real part at the input's left side."),
      plane_param("x2", 0.5, 0.9, "The real part at its right side."),
      plane_param("y1", -1, -0.8, "The imaginary part at its top."),
      plane_param("y2", 1, 0.7, "The imaginary part at its bottom."),
      plane_param("jx", 0.5, -0.4, "The real part of julia's constant."),
      plane_param("jy", 0.5, 0.3, "Its imaginary part."),
      {.name = "depth", .type = ParamType::integer, .initial = 3, .min = 1, .max = 65536, .example = 2,
       .doc = "The number of steps. Any above 1000 counts as 1000."},
      {.name = "bailout", .initial = 10000, .min = 0, .example = 1.5,
       .doc = "A step that starts from a larger magnitude is the last. Any value above a million counts as a million."},
      abyss_param("loop")};
  // clang-format on

  /// Ties an axis of the picture to one of the complex plane. As in GEGL, a pixel of the result stands for its corner.
  template <class F>
  struct Axis {
    F start, per_pixel, pixels_per_unit;

    F number_at(const F& pixel) const { return start + pixel * per_pixel; }
    F pixel_of(const F& number) const { return (number - start) * pixels_per_unit - 0.5f; }
  };

  template <class F>
  struct Iteration {
    Axis<F> real, imaginary;
    F is_julia;
    Position<F> julia_constant;
    Index<F> steps;
    F squared_bailout;
  };

  template <class F>
  static Position<F> source(Position<F> to, Iteration<F> iteration) {
    F x = iteration.real.number_at(to.x), y = iteration.imaginary.number_at(to.y);
    const Position<F> added = where(iteration.is_julia > 0, iteration.julia_constant, Position<F>{x, y});
    // This is the squared magnitude from which the latest step started.
    F before = 0;
    for ([[maybe_unused]] const Index<F> step : range(iteration.steps)) {
      const auto goes_on = before <= iteration.squared_bailout;
      const F xx = x * x, yy = y * y;
      y = where(goes_on, 2 * x * y + added.y, y);
      x = where(goes_on, xx - yy + added.x, x);
      before = where(goes_on, xx + yy, before);
    }
    return {iteration.real.pixel_of(x), iteration.imaginary.pixel_of(y)};
  }

  static Axis<Constant> axis_of(double first, double last, double pixels) {
    constexpr double narrowest = 1e-9;
    if (std::abs(last - first) < narrowest) throw Error("x1 must differ from x2, and y1 from y2");
    return {first, (last - first) / pixels, pixels / (last - first)};
  }

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    const Params& params = node.params();
    const auto [width, height] = input_size(node);
    // A number may be squared twice after it has passed the bailout, and must then still fit a float.
    constexpr double largest_bailout = 1e6;
    // By then nearly every number has escaped, or settled into a cycle.
    constexpr std::int64_t most_steps = 1000;
    const Iteration<Constant> iteration{
        .real = axis_of(params.number("x1"), params.number("x2"), width),
        .imaginary = axis_of(params.number("y1"), params.number("y2"), height),
        .is_julia = params.text("fractal") == "julia",
        .julia_constant = {params.number("jx"), params.number("jy")},
        .steps = std::min(params.integer("depth"), most_steps),
        .squared_bailout = std::pow(std::min(params.number("bailout"), largest_bailout), 2)};
    return add_remap(node, remap_of<FractalTrace>(),
                     {.image = sampled_input(node, params.choice<Edge>("abyss-policy")),
                      .constants = constants_of(iteration),
                      .sampler = Sampler::cubic,
                      .averages = true});
  }
};

const RegisterOp<FractalTrace> fractal_trace;

}  // namespace
}  // namespace kiln::distort
