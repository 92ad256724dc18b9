#include <kiln/engine/remap_op.hpp>

namespace kiln::distort {
namespace {

struct TileGlass {
  static constexpr OpInfo info{.name = "tile-glass",
                               .summary = "Shows the picture through glass bricks, each of which shrinks it by half.",
                               .tolerance = 0};
  // clang-format off
  static constexpr Param params[]{
      {.name = "tile-width", .type = ParamType::integer, .initial = 25, .min = 5, .max = 500, .unit = "pixels",
       .example = 8, .doc = "The width of a brick."},
      {.name = "tile-height", .type = ParamType::integer, .initial = 25, .min = 5, .max = 500, .unit = "pixels",
       .example = 11, .doc = "Its height."}};
  // clang-format on
  static constexpr Sampler sampler = Sampler::nearest;

  template <class F>
  struct Bricks {
    F width, height;
    /// As in GEGL, a column stays where it is if it would show this one, or one further to the right.
    F last_column;
  };

  static Bricks<Constant> prepare(const Expansion& node) {
    const std::int64_t width = node.params().integer("tile-width");
    return {width, node.params().integer("tile-height"), node.input().bounds().width - width % 2};
  }

  template <class F>
  static Position<F> source(Position<F> to, Bricks<F> bricks) {
    const auto through_brick = [](const F& at, const F& side) {
      // The half pixel keeps the quotient in `mod` clear of whole numbers, at which devices might round it differently.
      const F to_middle = ceil(side * 0.5f) + 0.5f;
      return at + mod(at + to_middle, side) - to_middle;
    };
    const F column = through_brick(to.x, bricks.width);
    return {where(column < bricks.last_column, column, to.x), through_brick(to.y, bricks.height)};
  }
};

const RegisterRemapOp<TileGlass> tile_glass;

}  // namespace
}  // namespace kiln::distort
