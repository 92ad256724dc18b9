#include "ops/distort/distortion.hpp"

namespace kiln::distort {
namespace {

/// A disc whose outline may lean towards a rectangle, and how a picture is wrapped around its pole.
///
/// As in GEGL, a pixel of the output stands for its top left corner here, and places in the input count from the
/// input's own. A remap counts those from the middle of the first pixel, so the formulas take off half a pixel.
template <class F>
struct Disc {
  Position<F> pole;
  /// 1 for a circle, and 0 for a rectangle.
  F roundness;
  /// In turns, clockwise from straight up.
  F start;
  F is_backwards, has_top_at_pole;

  /// The distance from the pole to the outline, along a direction of length 1.
  F reach(const Position<F>& direction, const Position<F>& size) const {
    const F across = abs(direction.x), down = abs(direction.y);
    const auto meets_side = size.x * down <= size.y * across;
    return mix(where(meets_side, pole.x, pole.y) / where(meets_side, across, down), min(pole.x, pole.y), roundness);
  }

  /// These turn a share of the way around, or outwards, into one of the flat picture's width or height, and back.
  F around(const F& share) const { return where(is_backwards > 0, 1 - share, share); }
  F outwards(const F& share) const { return where(has_top_at_pole > 0, share, 1 - share); }
};

struct RollUp {
  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame, Disc<F> disc, F rim) {
    const Position<F> offset = to - disc.pole;
    const F distance = length(offset);
    const Position<F> direction = where(distance > 0, offset / distance, Position<F>{1, 0});
    const F turns = fract(atan2(direction.x, -direction.y) * (1 / full_turn) + disc.start);
    const F share = distance / disc.reach(direction, frame.size);
    return {where(share < rim, (frame.size.x - 1) * disc.around(turns) - 0.5f, nowhere),
            frame.size.y * disc.outwards(share) - 0.5f};
  }
};

struct Unroll {
  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame, Disc<F> disc) {
    const F angle = full_turn * (disc.around(to.x / frame.size.x) + disc.start);
    const Position<F> direction{sin(angle), -cos(angle)};
    return disc.pole + direction * (disc.reach(direction, frame.size) * disc.outwards(to.y / frame.size.y)) - 0.5f;
  }
};

struct PolarCoordinates {
  static constexpr OpInfo info{.name = "polar-coordinates",
                               .summary = "Rolls the picture up into a disc, or unrolls a disc.",
                               .tolerance = 1e-4};  // nohalo's limits magnify the error of the input's conversion
  // clang-format off
  static constexpr Param params[]{
      {.name = "depth", .initial = 100, .min = 0, .max = 100, .unit = "%", .example = 40,
       .doc = "How round the disc is. At 0 it fills the whole rectangle."},
      {.name = "angle", .initial = 0, .min = 0, .max = 360, .unit = "degrees", .example = 50,
       .doc = "Where the picture's sides meet, from straight up: anticlockwise when it is rolled up, and otherwise clockwise."},
      {.name = "bw", .type = ParamType::boolean, .initial = false, .doc = "The picture runs anticlockwise around the disc."},
      {.name = "top", .type = ParamType::boolean, .initial = true,
       .doc = "The picture's top lies at the pole. Otherwise its bottom does."},
      {.name = "polar", .type = ParamType::boolean, .initial = true, .doc = "Rolls the picture up. Otherwise it is unrolled."},
      {.name = "pole-x", .type = ParamType::integer, .initial = 0, .min = 0, .max = 2147483647, .unit = "pixels",
       .example = 14, .doc = "The pole's distance from the left side, if middle is false. The disc reaches no further."},
      {.name = "pole-y", .type = ParamType::integer, .initial = 0, .min = 0, .max = 2147483647, .unit = "pixels",
       .example = 11, .doc = "The same from the top."},
      {.name = "middle", .type = ParamType::boolean, .initial = true,
       .doc = "Puts the pole in the middle. It is always there when a disc is unrolled."}};
  // clang-format on

  static Position<Constant> pole_of(const Params& params, const Size& size) {
    if (!params.boolean("polar")) return {size.width / 2, size.height / 2};
    if (params.boolean("middle")) return {std::floor(size.width / 2), std::floor(size.height / 2)};
    return {params.integer("pole-x"), params.integer("pole-y")};
  }

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    const Params& params = node.params();
    const Size size = input_size(node);
    const Disc<Constant> disc{.pole = pole_of(params, size),
                              .roundness = params.number("depth") / 100,
                              .start = params.number("angle") / 360,
                              .is_backwards = params.boolean("bw"),
                              .has_top_at_pole = params.boolean("top")};
    RemapLayout layout{
        .image = sampled_input(node, Edge::clamp), .constants = constants_of(disc), .sampler = Sampler::nohalo};
    if (!params.boolean("polar")) return add_remap(node, remap_of<Unroll>(), std::move(layout));

    if (!layout.image.format.is_data()) layout.image.format.alpha = Alpha::premultiplied;
    // As in GEGL, a disc with the bottom row outside ends at the middle of that row.
    layout.constants = constants_of(disc, params.boolean("top") ? 1 - 0.5 / size.height : 1);
    return add_remap(node, remap_of<RollUp>(), std::move(layout));
  }
};

const RegisterOp<PolarCoordinates> polar_coordinates;

}  // namespace
}  // namespace kiln::distort
