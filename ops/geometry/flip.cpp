// The ops that mirror an image in place.

#include "ops/geometry/blank_crop.hpp"
#include "ops/geometry/frame.hpp"
#include "ops/transform/move.hpp"

namespace kiln {
namespace {

enum class Mirrored : std::uint8_t { rows, columns };

/// The frame stays where it is. Bounds that differ from it are mirrored with the pixels.
Wire add_mirroring(Expansion& node, Mirrored order) {
  const Wire& input = node.input();
  Region bounds = measured(input.bounds(), "the input");
  if (bounds.empty()) return input.with_recipe({});

  const Region& frame = frame_of(input);
  transform::Matrix mirror;
  if (order == Mirrored::rows) {
    mirror.v = {0, -1, static_cast<double>(frame.y + frame.bottom())};
    bounds.y = frame.y + frame.bottom() - bounds.bottom();
  } else {
    mirror.u = {-1, 0, static_cast<double>(frame.x + frame.right())};
    bounds.x = frame.x + frame.right() - bounds.right();
  }
  return passing_on_blank_crop(input, transform::add_move(node, input, Edge::none, mirror, bounds));
}

struct Flip {
  static constexpr OpInfo info{.name = "flip", .summary = "Swaps top and bottom, in place.", .absorbs = true};
  static Wire expand(Expansion& node) { return add_mirroring(node, Mirrored::rows); }
};

struct Flop {
  static constexpr OpInfo info{.name = "flop", .summary = "Swaps left and right, in place.", .absorbs = true};
  static Wire expand(Expansion& node) { return add_mirroring(node, Mirrored::columns); }
};

const RegisterOp<Flip> flip;
const RegisterOp<Flop> flop;

}  // namespace
}  // namespace kiln
