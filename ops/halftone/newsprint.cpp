#include "ops/colour/models.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::halftone {
namespace {

enum class Dot : std::uint8_t { line, circle, diamond, pssquare, cross };

/// Whether a point of a cell is inked, for a tone from 0 to 1. Its distances from the middle run from 0 to 1 too.
template <class F>
auto is_inked(const F& dot, const F& u, const F& v, const F& tone) {
  const auto is = [&](Dot kind) { return dot == static_cast<float>(kind); };
  // PostScript's dot is round in light tones and square at half, and leaves round holes in dark tones.
  const auto is_outer = is(Dot::pssquare) && u + v > 1;
  const F x = where(is_outer, 1 - u, u), y = where(is_outer, 1 - v, v), squared = x * x + y * y;
  const F radius = sqrt(squared), postscript = where(is_outer, 2 - radius, radius);
  return (is(Dot::line) && u < tone) || (is(Dot::circle) && squared < 2 * tone * tone) ||
         (is(Dot::diamond) && u + v < 2 * tone) || (is(Dot::pssquare) && postscript < 2 * tone) ||
         (is(Dot::cross) && min(u, v) < tone * tone);
}

struct Newsprint {
  enum class Model : std::uint8_t { white_on_black, black_on_white, rgb, cmyk };

  static constexpr const char* dots = "line circle diamond pssquare cross";
  static constexpr int most_samples = 5;

  static constexpr OpInfo info{.name = "newsprint",
                               .summary = "Prints the picture through halftone screens of lines or dots.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "color-model", .type = ParamType::choice, .initial = "black-on-white",
       .choices = "white-on-black black-on-white rgb cmyk",
       .doc = "The inks. The first two choices have one screen, which follows the picture's green."},
      {.name = "pattern", .type = ParamType::choice, .initial = "line", .choices = dots,
       .doc = "The shape of the dots of the black or white screen."},
      {.name = "period", .initial = 12, .min = 0, .max = 200, .unit = "pixels", .example = 6.5,
       .doc = "The distance between its dots."},
      {.name = "angle", .initial = 75, .min = -180, .max = 180, .unit = "degrees", .example = 40,
       .doc = "How far it is turned anticlockwise."},
      {.name = "pattern2", .type = ParamType::choice, .initial = "line", .choices = dots,
       .doc = "The shape of the dots of the red or cyan screen."},
      {.name = "period2", .initial = 12, .min = 0, .max = 200, .unit = "pixels", .example = 5, .doc = "Their distance."},
      {.name = "angle2", .initial = 15, .min = -180, .max = 180, .unit = "degrees", .example = -20, .doc = "Their angle."},
      {.name = "pattern3", .type = ParamType::choice, .initial = "line", .choices = dots,
       .doc = "The shape of the dots of the green or magenta screen."},
      {.name = "period3", .initial = 12, .min = 0, .max = 200, .unit = "pixels", .example = 7, .doc = "Their distance."},
      {.name = "angle3", .initial = 45, .min = -180, .max = 180, .unit = "degrees", .example = 70, .doc = "Their angle."},
      {.name = "pattern4", .type = ParamType::choice, .initial = "line", .choices = dots,
       .doc = "The shape of the dots of the blue or yellow screen."},
      {.name = "period4", .initial = 12, .min = 0, .max = 200, .unit = "pixels", .example = 8, .doc = "Their distance."},
      {.name = "angle4", .initial = 0, .min = -180, .max = 180, .unit = "degrees", .example = 100, .doc = "Their angle."},
      {.name = "black-pullout", .initial = 1, .min = 0, .max = 1, .example = 0.6,
       .doc = "With cmyk, how much of the grey in a colour is printed with black ink."},
      {.name = "aa-samples", .type = ParamType::integer, .initial = 16, .min = 1, .max = 128, .example = 2,
       .doc = "How many samples in each pixel smooth the edges of the dots. More than 5 count as 5."},
      {.name = "turbulence", .initial = 0, .min = 0, .max = 1, .example = 0.3,
       .doc = "Shrinks the dots where red and green are alike, which bends the screens."},
      {.name = "blocksize", .initial = -1, .min = -1, .max = 64, .example = 3,
       .doc = "If positive, the screens start afresh after this many periods. That keeps their bends in check."},
      {.name = "angleboost", .initial = 0, .min = 0, .max = 4, .unit = "radians", .example = 0.5,
       .doc = "Turns the screens further where blue and green differ."}};
  // clang-format on

  template <class F>
  struct Screen {
    /// The direction is that across the screen's lines.
    F dot, period, direction;
  };

  template <class F>
  struct Press {
    /// Those of red, green, blue and the key, which is black or white. Only a part of them may be in use.
    Screen<F> screens[4];
    Index<F> first_screen, end_screen;
    F inks_darken, black_pullout;
    Index<F> samples;
    F turbulence, block_periods, angle_boost;
  };

  /// The share of a pixel that a screen inks.
  template <class F>
  static F coverage(const Rgba<F>& in, const Position<F>& at, const Press<F>& press, const Screen<F>& screen,
                    const F& tone) {
    const F cell = screen.period * (1 - press.turbulence + press.turbulence * abs(in.r - in.g));
    const F direction = screen.direction - press.angle_boost * abs(in.b - in.g);
    const F cosine = cos(direction) / cell, sine = sin(direction) / cell;
    const F block = cell * press.block_periods, per_block = where(block > 0, 1 / block, 0);
    const F shift = 2 * screen.period - cell * 0.5f;
    F hits = 0;
    for (const Index<F> sample : range(1, press.samples + 1)) {
      // Steps of about the golden ratio spread the samples over the pixel.
      const auto sampled = [&](const F& pixel, float start, float step) {
        const F count = sample, place = pixel + shift + fract(start + step * count);
        return place - floor(place * per_block) * block;
      };
      const F x = sampled(at.x, 0.5f, 0.618034f), y = sampled(at.y, 0.2f, 0.618034f / 1.61235f);
      const auto from_middle = [](const F& cells) { return abs(2 * (cells - floor(cells)) - 1); };
      hits += where(is_inked(screen.dot, from_middle(x * cosine + y * sine), from_middle(x * sine - y * cosine), tone),
                    F{1}, 0);
    }
    return hits / press.samples;
  }

  /// How much of each of the four inks a colour needs. The key is in the place of alpha.
  template <class F>
  static Rgba<F> separated(const Rgba<F>& in, const Press<F>& press) {
    const F first_screen = press.first_screen;
    const F black = where(first_screen > 0, 1 - in.g, press.black_pullout * min(1 - colour::greatest_channel(in), 1));
    const auto ink_for = [&](const F& c) { return where(black < 1, (1 - c - black) / (1 - black), 1); };
    return where(press.inks_darken != 0, Rgba<F>{ink_for(in.r), ink_for(in.g), ink_for(in.b), black},
                 Rgba<F>{in.r, in.g, in.b, in.g});
  }

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, Press<F> press) {
    const Rgba<F> tones = separated(in, press);
    Rgba<F> inked{0, 0, 0, 0};
    for (const Index<F> index : range(press.first_screen, press.end_screen)) {
      const F number = index;
      const auto pick = [&](const F& red, const F& green, const F& blue, const F& key) {
        return where(number < 2, where(number == 0, red, green), where(number == 2, blue, key));
      };
      const auto field = [&](F Screen<F>::*name) {
        return pick(press.screens[0].*name, press.screens[1].*name, press.screens[2].*name, press.screens[3].*name);
      };
      const Screen<F> screen{field(&Screen<F>::dot), field(&Screen<F>::period), field(&Screen<F>::direction)};
      const F share = coverage(in, at, press, screen, pick(tones.r, tones.g, tones.b, tones.a));
      inked += Rgba<F>{where(number == 0, share, 0), where(number == 1, share, 0), where(number == 2, share, 0),
                       where(number == 3, share, 0)};
    }
    const auto printed = [&](const F& c) {
      return where(press.inks_darken != 0, (1 - c) * (1 - inked.a), c + inked.a);
    };
    return {printed(inked.r), printed(inked.g), printed(inked.b), in.a};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const auto screen_of = [&](const std::string& suffix) -> Screen<Constant> {
      // GEGL's value, which is a little short. Over a large picture the difference moves the dots.
      constexpr double right_angle = 3.1415 / 2;
      return {params.choice<int>("pattern" + suffix), params.number("period" + suffix),
              right_angle - radians(params.number("angle" + suffix))};
    };
    const auto model = params.choice<Model>("color-model");
    const bool has_colours = model == Model::rgb || model == Model::cmyk;
    const Press<Constant> press{.screens = {screen_of("2"), screen_of("3"), screen_of("4"), screen_of("")},
                                .first_screen = has_colours ? 0 : 3,
                                .end_screen = model == Model::rgb ? 3 : 4,
                                .inks_darken = model == Model::black_on_white || model == Model::cmyk,
                                .black_pullout = params.number("black-pullout"),
                                .samples = std::min<std::int64_t>(params.integer("aa-samples"), most_samples),
                                .turbulence = params.number("turbulence"),
                                .block_periods = params.number("blocksize"),
                                .angle_boost = params.number("angleboost")};
    Format format = colour::colour_input(node, Light::linear);
    if (has_colours) format.colours = 3;
    return node.add_point(formula_of<Newsprint>(), {{{node.input(), format}}, format, constants_of(press)});
  }
};

const RegisterOp<Newsprint> newsprint;

}  // namespace
}  // namespace kiln::halftone
