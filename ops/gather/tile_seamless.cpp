#include "ops/transform/moved_metadata.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::gather {
namespace {

/// Shows the first image in the middle, and the second along the sides.
struct FadeToSides {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> shifted, Position<F> at, Position<F> corner, Position<F> half_size) {
    // Along a side of one pixel there is no seam, and one half leaves the other axis to decide.
    const auto outness = [](const F& place, const F& half) {
      return where(half > 0, min(abs(place / half - 1), 1), 0.5f);
    };
    const F across = outness(at.x - corner.x, half_size.x), down = outness(at.y - corner.y, half_size.y);
    // In the middle of a side, where the second image has its own seams, the quotient would be 0 / 0.
    constexpr float middle_of_side = 0.9999f;
    const F share = across * down / (across * down + (1 - across) * (1 - down));
    return in + (shifted - in) * where(abs(across - down) < middle_of_side, share, 0);
  }
};

struct TileSeamless {
  static constexpr OpInfo info{
      .name = "tile-seamless",
      .summary = "Fades the picture into a copy that is shifted by half its size, so that it tiles without seams."};

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const Region& bounds = input.bounds();
    if (!bounds.bounded()) throw Error("its input has no edges, and so no seams: crop that first");
    const std::int64_t half_width = bounds.width / 2, half_height = bounds.height / 2;
    // The copy becomes a part of the input, and so must not claim another place on a map or in a scanner.
    const Wire placeless = input.with_metadata(transform::without_place(input.metadata()));
    const Wire shifted = node.add("tile", {placeless}, {{"offset-x", -half_width}, {"offset-y", -half_height}});
    const Format format = input.format().working(Light::encoded, Alpha::premultiplied);
    return node.add_point(
        formula_of<FadeToSides>(),
        {.inputs = {{input, format}, {shifted, format}},
         .format = format,
         .constants = constants_of(Position<Constant>{bounds.x, bounds.y}, Position<Constant>{half_width, half_height}),
         .bounds = bounds});
  }
};

const RegisterOp<TileSeamless> tile_seamless;

}  // namespace
}  // namespace kiln::gather
