#include <kiln/engine/remap_op.hpp>

#include <cmath>
#include <limits>
#include <utility>

namespace kiln::distort {
namespace {

/// The polynomial by which a lens magnifies each circle about its axis.
template <class F>
struct Lens {
  Position<F> axis;
  /// Turns a squared distance into one that is 1 at the corners.
  F per_squared_distance;
  F main, edge;

  F magnification(const Position<F>& at) const {
    const F x = at.x - axis.x, y = at.y - axis.y, q = (x * x + y * y) * per_squared_distance;
    return q * (main + edge * q);
  }
};

// A remap samples zero outside its input. To put a colour there instead, it is taken off before, and added back after.

struct LessBackground {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> background) {
    return in - background;
  }
};

struct ThroughLens {
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Lens<F> lens, F zoom, F brighten, Rgba<F> background, F least,
                       F most_alpha) {
    const F magnification = lens.magnification(to);
    const Rgba<F> whole = in(lens.axis + (to - lens.axis) * (zoom * (1 + magnification))) + background;
    const F gain = pow(1 - magnification * brighten, 2.4f);
    Rgba<F> out = max(map_rgb(whole, [&](const F& c) { return c * gain; }), least);
    out.a = min(out.a, most_alpha);
    return out;
  }
};

constexpr Param percent_param(const char* name, double example, const char* doc) {
  return {.name = name, .initial = 0, .min = -100, .max = 100, .example = example, .doc = doc};
}

struct LensDistortion {
  static constexpr OpInfo info{.name = "lens-distortion",
                               .summary = "Adds or corrects a lens's barrel or pincushion distortion."};
  // clang-format off
  static constexpr Param params[]{
      percent_param("main", 40, "Distortion that grows with the square of the distance from the axis. Above 0 is a barrel."),
      percent_param("edge", -25, "Distortion that grows with its fourth power, and so acts near the edges."),
      percent_param("zoom", 20, "Enlarges the picture. 100 doubles its size, and -100 halves it."),
      percent_param("x-shift", 30, "Moves the lens's axis. At 100 it is on the right edge."),
      percent_param("y-shift", -20, "The same downwards."),
      percent_param("brighten", 15, "Darkens where the distortion is positive, and brightens where it is negative."),
      {.name = "background", .type = ParamType::colour, .initial = "none", .example = "navy",
       .doc = "The colour outside the input. Outside data there is 0, unless this is set."}};
  // clang-format on

  static Lens<Constant> lens_of(const Params& params, const Region& bounds) {
    const auto width = static_cast<double>(bounds.width), height = static_cast<double>(bounds.height);
    return {.axis = {width * (100 + params.number("x-shift")) / 200, height * (100 + params.number("y-shift")) / 200},
            .per_squared_distance = 4 / (width * width + height * height),
            .main = params.number("main") / 200,
            .edge = params.number("edge") / 200};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();
    if (!bounds.bounded()) throw Error("its input has no edges, and so no middle: crop that first");
    const Colour colour = params.colour("background");
    if (colour.a > 0) require_colour(node.input());

    Reading image = working_reading(node.input(), Light::linear, Alpha::premultiplied, Edge::none);
    if (colour.a >= 1 && !node.input().format().has_alpha()) image.format.alpha = Alpha::none;
    if (colour.a > 0 && !colour.is_grey() && std::exchange(image.format.colours, 3) == 1) {
      image.format.space = nullptr;  // A grey profile cannot describe colours.
    }
    const Rgba<Constant> background = colour.a > 0 ? colour_constant(colour, image.format) : Rgba<Constant>{};
    if (colour.a > 0) {
      image.wire = node.add_point(formula_of<LessBackground>(),
                                  {.inputs = {image}, .format = image.format, .constants = constants_of(background)});
    }
    // The sampler's overshoot must make no negative light or impossible alpha. Data may hold any number.
    const double beyond = image.format.is_data() ? std::numeric_limits<double>::infinity() : 0;
    return add_remap(node, remap_of<ThroughLens>(),
                     {.image = image,
                      .constants = constants_of(lens_of(params, bounds), std::exp2(-params.number("zoom") / 100),
                                                params.number("brighten") / 10, background, -beyond, 1 + beyond),
                      .sampler = Sampler::catmull_rom});
  }
};

const RegisterOp<LensDistortion> lens_distortion;

}  // namespace
}  // namespace kiln::distort
