#include "ops/distort/distortion.hpp"

#include <algorithm>

namespace kiln::distort {
namespace {

/// Rises from 0 to `height` with a slope of 1, falls again, and so on in both directions.
template <class F>
F zigzag(const F& x, const std::type_identity_t<F>& height) {
  return height - abs(mod(x, 2 * height) - height);
}

struct Mirrors {
  static constexpr OpInfo info{.name = "mirrors",
                               .summary = "Repeats a wedge of the picture around a point, as a kaleidoscope does."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "m-angle", .initial = 0, .min = 0, .max = 180, .unit = "degrees", .example = 20,
       .doc = "Turns the mirrors clockwise, so that they show another wedge."},
      {.name = "r-angle", .initial = 0, .min = 0, .max = 360, .unit = "degrees", .example = 75,
       .doc = "Turns the result clockwise."},
      {.name = "n-segs", .type = ParamType::integer, .initial = 6, .min = 2, .max = 24, .example = 5,
       .doc = "How often the wedge and its mirror image repeat."},
      {.name = "c-x", .initial = 0.5, .min = 0, .max = 1, .example = 0.4,
       .doc = "Where the mirrors meet in the result, as a share of its width."},
      {.name = "c-y", .initial = 0.5, .min = 0, .max = 1, .example = 0.6, .doc = "The same as a share of its height."},
      {.name = "o-x", .initial = 0, .min = -1, .max = 1, .example = 0.3,
       .doc = "Moves the wedge's tip to the right from the input's top left corner, by this share of its width."},
      {.name = "o-y", .initial = 0, .min = -1, .max = 1, .example = 0.2, .doc = "The same downwards."},
      {.name = "trim-x", .initial = 0, .min = 0, .max = 0.5, .example = 0.1,
       .doc = "Leaves out this share of the input's width, at the left."},
      {.name = "trim-y", .initial = 0, .min = 0, .max = 0.5, .example = 0.2, .doc = "The same of its height, at the top."},
      {.name = "input-scale", .initial = 100, .min = 0.1, .max = 100, .unit = "%", .example = 70,
       .doc = "The size at which the input is shown."},
      {.name = "output-scale", .initial = 1, .min = 0, .max = 100, .example = 1.2,
       .doc = "Multiplies the result's width and height, so that it shows more or less of the pattern."},
      {.name = "clip", .type = ParamType::boolean, .initial = true,
       .doc = "The result has the input's size. Otherwise it is a square about twice as wide as the input's diagonal."},
      {.name = "warp", .type = ParamType::boolean, .initial = true,
       .doc = "Where the wedge leaves the input, that is mirrored. Otherwise its edge is repeated."}};
  // clang-format on

  template <class F>
  struct Kaleidoscope {
    /// In the result: where the mirrors meet, and the direction of the first.
    Position<F> centre;
    F first_mirror;
    /// In the input: the wedge's tip within the window, the direction of its first side, and its angle.
    Position<F> tip;
    F first_side, opening;
    /// The input's pixels for each one of the result.
    F reduction;
    /// The part of the input that is used.
    Position<F> window_corner, window_size;
    F mirrors_window;
  };

  template <class F>
  static Position<F> source(Position<F> to, Kaleidoscope<F> scope) {
    const Position<F> offset = to - scope.centre;
    const F angle = scope.first_side + zigzag(atan2(offset.y, offset.x) - scope.first_mirror, scope.opening);
    const Position<F> at = scope.tip + Position<F>{cos(angle), sin(angle)} * (length(offset) * scope.reduction);
    const auto within = [&](const F& place, const F& size) {
      return clamp(where(scope.mirrors_window > 0, zigzag(place, size), place), 0, size);
    };
    return scope.window_corner + Position<F>{within(at.x, scope.window_size.x), within(at.y, scope.window_size.y)};
  }

  static Region bounds_of(const Expansion& node, Size size) {
    const Params& params = node.params();
    if (!params.boolean("clip")) {
      const double stretch = 1 + std::max(params.number("o-x"), params.number("o-y"));
      size.width = size.height = std::trunc(2 * std::hypot(size.width, size.height) * stretch);
    }
    Region bounds = node.input().bounds();
    bounds.width = static_cast<std::int64_t>(size.width * params.number("output-scale"));
    bounds.height = static_cast<std::int64_t>(size.height * params.number("output-scale"));
    if (!bounds.bounded()) throw Error("its result would reach beyond 2^30 pixels from the origin");
    return bounds;
  }

  /// The window's start and size along one axis, and the wedge's tip. These are GEGL's terms.
  struct Span {
    double start, size, tip;
  };

  static Span span_of(double length, double trim, double tip_share, double reduction) {
    const double start = std::trunc(trim * length), size = std::max(std::trunc(length - trim * length), 1.0);
    return {start, size, start * (1 - reduction) + tip_share * (size - start)};
  }

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    const Params& params = node.params();
    const Size size = input_size(node);
    const Region bounds = bounds_of(node, size);
    if (bounds.empty()) return node.add_copy(node.input(), node.input().format(), {});

    // As in GEGL, the mirrors meet this far from the middle of a pixel.
    constexpr double nudge = 0.01;
    const double reduction = 100 / params.number("input-scale");
    const Span x = span_of(size.width, params.number("trim-x"), params.number("o-x"), reduction);
    const Span y = span_of(size.height, params.number("trim-y"), params.number("o-y"), reduction);
    const Kaleidoscope<Constant> scope{.centre = {params.number("c-x") * static_cast<double>(bounds.width) - nudge,
                                                  params.number("c-y") * static_cast<double>(bounds.height) + nudge},
                                       .first_mirror = radians(params.number("m-angle") + params.number("r-angle")),
                                       .tip = {x.tip, y.tip},
                                       .first_side = radians(params.number("m-angle")),
                                       .opening = std::numbers::pi / static_cast<double>(params.integer("n-segs")),
                                       .reduction = reduction,
                                       .window_corner = {x.start - 0.5, y.start - 0.5},
                                       .window_size = {x.size, y.size},
                                       .mirrors_window = params.boolean("warp")};
    return add_remap(node, remap_of<Mirrors>(),
                     {.image = sampled_input(node, Edge::clamp), .constants = constants_of(scope), .bounds = bounds});
  }
};

const RegisterOp<Mirrors> mirrors;

}  // namespace
}  // namespace kiln::distort
