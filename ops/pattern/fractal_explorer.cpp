#include "ops/pattern/canvas.hpp"

#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <numbers>

namespace kiln::pattern {
namespace {

constexpr int most_iterations = 1000;

enum class Fractal : std::uint8_t {
  mandelbrot,
  julia,
  barnsley_1,
  barnsley_2,
  barnsley_3,
  spider,
  man_o_war,
  lambda,
  sierpinski
};

template <class F>
struct Complex {
  F re, im;

  Complex operator+(const Complex& other) const { return {re + other.re, im + other.im}; }
  Complex operator-(const Complex& other) const { return {re - other.re, im - other.im}; }
  Complex operator*(const F& factor) const { return {re * factor, im * factor}; }
  Complex operator*(const Complex& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  Complex squared() const { return {re * re - im * im, (re + re) * im}; }
  F norm() const { return re * re + im * im; }
};

template <class F>
struct Orbit {
  Complex<F> z, memory;
};

/// The fractals whose step is z^2 + memory + c. The memory then becomes a weighted sum of itself and the two z.
template <class F>
struct QuadraticRule {
  Complex<F> c{};
  /// Whether each starts at the pixel's point, or at 0.
  F z_starts_at_point = 0, memory_starts_at_point = 0;
  F of_memory = 0, of_old = 0, of_new = 0;

  Orbit<F> start(const Complex<F>& point) const { return {point * z_starts_at_point, point * memory_starts_at_point}; }

  void step(Orbit<F>& orbit) const {
    const Complex<F> next = orbit.z.squared() + (orbit.memory + c);
    orbit.memory = orbit.memory * of_memory + orbit.z * of_old + next * of_new;
    orbit.z = next;
  }
};

/// The other fractals, which need no memory.
template <class F>
struct OtherRule {
  Complex<F> c;
  F fractal;

  Orbit<F> start(const Complex<F>& point) const { return {point, {}}; }

  void step(Orbit<F>& orbit) const {
    const auto is = [&](Fractal kind) { return fractal == static_cast<float>(kind); };
    const Complex<F> z = orbit.z, square = z.squared(), product = c * z;
    const F side = where(is(Fractal::barnsley_1), z.re, product.im);
    Complex<F> next = product - c * where(side >= 0, F{1}, -1);
    const auto instead = [&](Fractal kind, const Complex<F>& value) {
      next = {where(is(kind), value.re, next.re), where(is(kind), value.im, next.im)};
    };
    instead(Fractal::barnsley_3, square + c * min(z.re, 0) - Complex<F>{1, 0});
    instead(Fractal::lambda, product - c * square);
    const auto is_low = z.im > 0.5f;
    instead(Fractal::sierpinski, z + z - Complex<F>{where(!is_low && z.re > 0.5f, F{1}, 0), where(is_low, F{1}, 0)});
    orbit.z = next;
  }
};

template <class F>
struct View {
  F shift_x, shift_y, zoom, most_steps;
  /// The steps are taken in this many rounds of up to this many. A round is skipped once its pixels have escaped.
  Index<F> rounds;
};

/// Follows the orbit of each pixel. Red is the number of steps before it escapes, and green is then the norm of z.
template <template <class> class Rule>
struct Escape {
  template <class F>
  static Rgba<F> pixel(Position<F> at, View<F> view, Rule<F> rule) {
    constexpr float escaped_norm = 4;
    Orbit<F> orbit = rule.start({(at.x + view.shift_x) / view.zoom, (at.y + view.shift_y) / view.zoom});
    F steps = 0, norm = 0;
    const auto take_steps = [&](const F& count) {
      const F wanted = where(norm < escaped_norm, min(view.most_steps - steps, count), 0);
      for ([[maybe_unused]] const Index<F> step : varying_range(wanted, most_iterations)) {
        rule.step(orbit);
        norm = where(norm < escaped_norm, orbit.z.norm(), norm);
        steps += where(norm < escaped_norm, F{1}, 0);
      }
    };
    // Most of the plane escapes at once.
    take_steps(2);
    const F rounds = view.rounds;
    for ([[maybe_unused]] const Index<F> round : varying_range(where(norm < escaped_norm, rounds, 0), most_iterations))
      take_steps(rounds);
    return {steps, norm, 0, 1};
  }
};

/// Colours the result of Escape.
struct Palette {
  enum class Mode : std::uint8_t { sine, cosine, none };

  /// A channel is the sum of a constant and of multiples of three curves along the palette.
  template <class F>
  struct Curve {
    F constant, sine, cosine, ramp;
  };

  template <class F>
  struct Settings {
    F most_steps, colours;
    Index<F> smooths;
    Curve<F> curves[3];
  };

  static Curve<Constant> curve_of(const Params& params, const std::string& channel) {
    const bool inverts = params.boolean(channel + "invert");
    const double start = inverts ? 1 : 0, span = params.number(channel + "stretch") * (inverts ? -1 : 1);
    const Mode mode = params.choice<Mode>(channel + "mode");
    if (mode == Mode::none) return {start, 0, 0, span};
    return {start + span / 2, mode == Mode::sine ? -span / 2 : 0, mode == Mode::cosine ? -span / 2 : 0, 0};
  }

  template <class F>
  static Rgba<F> pixel(Rgba<F> escape, Settings<F> palette) {
    F steps = escape.r;
    only_if(palette.smooths, [&] {
      const F log_of_size = log(escape.g) * 0.5f;
      steps = max(steps - where(log_of_size > 1, log2(log_of_size), 0), 0);
    });
    const F place = floor(steps * (palette.colours - 1) / palette.most_steps) / palette.colours;
    const F angle = place * (2 * std::numbers::pi_v<float>), sine = sin(angle), cosine = cos(angle);
    const auto along = [&](const Curve<F>& curve) {
      return curve.constant + curve.sine * sine + curve.cosine * cosine + curve.ramp * place;
    };
    return {along(palette.curves[0]), along(palette.curves[1]), along(palette.curves[2]), 1};
  }
};

struct FractalExplorer {
  static constexpr const char* modes = "sine cosine none";

  static constexpr OpInfo info{.name = "fractal-explorer",
                               .summary = "The Mandelbrot set and its kin, coloured by how soon each point escapes.",
                               .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "fractaltype", .type = ParamType::choice, .initial = "mandelbrot",
       .choices = "mandelbrot julia barnsley-1 barnsley-2 barnsley-3 spider man-o-war lambda sierpinski",
       .doc = "The rule that is repeated for each point."},
      {.name = "iter", .type = ParamType::integer, .initial = 50, .min = 1, .max = most_iterations, .example = 20,
       .doc = "The most steps that a point is followed for."},
      {.name = "zoom", .initial = 300, .min = 1e-7, .max = 1e7, .unit = "pixels", .example = 40,
       .doc = "The length of 1 in the complex plane."},
      {.name = "shiftx", .initial = 0, .unit = "pixels", .example = -60, .doc = "Moves the view to the right."},
      {.name = "shifty", .initial = 0, .unit = "pixels", .example = -30, .doc = "Moves the view down."},
      {.name = "cx", .initial = -0.75, .min = -2.5, .max = 2.5, .example = 0.6,
       .doc = "The real part of the rule's constant. The rules mandelbrot and sierpinski have none."},
      {.name = "cy", .initial = -0.2, .min = -2.5, .max = 2.5, .example = 1.1, .doc = "Its imaginary part."},
      {.name = "redstretch", .initial = 1, .min = 0, .max = 1, .example = 0.5, .doc = "How far red varies."},
      {.name = "greenstretch", .initial = 1, .min = 0, .max = 1, .example = 0.7, .doc = "The same for green."},
      {.name = "bluestretch", .initial = 1, .min = 0, .max = 1, .example = 0.3, .doc = "The same for blue."},
      {.name = "redmode", .type = ParamType::choice, .initial = "cosine", .choices = modes,
       .doc = "The curve of red along the palette, in linear light. With none it is a straight ramp."},
      {.name = "greenmode", .type = ParamType::choice, .initial = "cosine", .choices = modes, .doc = "The same for green."},
      {.name = "bluemode", .type = ParamType::choice, .initial = "sine", .choices = modes, .doc = "The same for blue."},
      {.name = "redinvert", .type = ParamType::boolean, .initial = false, .doc = "Takes red from 1."},
      {.name = "greeninvert", .type = ParamType::boolean, .initial = false, .doc = "The same for green."},
      {.name = "blueinvert", .type = ParamType::boolean, .initial = false, .doc = "The same for blue."},
      {.name = "ncolors", .type = ParamType::integer, .initial = 256, .min = 2, .max = 8192, .example = 12,
       .doc = "The number of colours in the palette."},
      {.name = "useloglog", .type = ParamType::boolean, .initial = false,
       .doc = "Softens the steps between the bands, by how far each point has escaped."}};
  // clang-format on

  static Wire add_escape(Expansion& node, const Format& format) {
    const Params& params = node.params();
    const std::int64_t steps = params.integer("iter");
    const View<Constant> view{limited(params.number("shiftx")), limited(params.number("shifty")), params.number("zoom"),
                              steps, std::ceil(std::sqrt(steps))};
    const auto follow = [&]<template <class> class Rule>(const Rule<Constant>& rule) {
      return node.add_point(formula_of<Escape<Rule>>(), {.format = format, .constants = constants_of(view, rule)});
    };
    const Complex<Constant> c{params.number("cx"), params.number("cy")};
    switch (params.choice<Fractal>("fractaltype")) {
      case Fractal::mandelbrot:
        return follow(QuadraticRule<Constant>{.memory_starts_at_point = 1, .of_memory = 1});
      case Fractal::julia:
        return follow(QuadraticRule<Constant>{.c = c, .z_starts_at_point = 1});
      case Fractal::spider:
        return follow(QuadraticRule<Constant>{
            .c = c, .z_starts_at_point = 1, .memory_starts_at_point = 1, .of_memory = 0.5, .of_new = 1});
      case Fractal::man_o_war:
        return follow(
            QuadraticRule<Constant>{.c = c, .z_starts_at_point = 1, .memory_starts_at_point = 1, .of_old = 1});
      default:
        return follow(OtherRule<Constant>{c, params.choice<int>("fractaltype")});
    }
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Format rgb;
    const Wire escape = add_escape(node, rgb);
    const Palette::Settings<Constant> palette{
        .most_steps = params.integer("iter"),
        .colours = params.integer("ncolors"),
        .smooths = params.boolean("useloglog"),
        .curves = {Palette::curve_of(params, "red"), Palette::curve_of(params, "green"),
                   Palette::curve_of(params, "blue")}};
    return node.add_point(formula_of<Palette>(),
                          {.inputs = {{escape, rgb}}, .format = rgb, .constants = constants_of(palette)});
  }
};

const RegisterOp<FractalExplorer> fractal_explorer;

}  // namespace
}  // namespace kiln::pattern
