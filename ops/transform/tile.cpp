#include "ops/transform/move.hpp"

#include <climits>

namespace kiln::transform {
namespace {

struct TilePlane {
  static constexpr OpInfo info{.name = "tile", .summary = "Repeats the image without end, across and down."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "offset-x", .type = ParamType::integer, .initial = 0, .min = INT_MIN, .max = INT_MAX, .unit = "pixels",
       .example = 11, .doc = "Moves the pattern to the right."},
      {.name = "offset-y", .type = ParamType::integer, .initial = 0, .min = INT_MIN, .max = INT_MAX, .unit = "pixels",
       .example = -7, .doc = "Moves the pattern down."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();
    // The least move that gives this pattern, so that coordinates stay within 32 bits.
    const auto offset = [&](std::string_view name, std::int64_t period) {
      const std::int64_t rest = node.params().integer(name) % period;
      const std::int64_t least = rest - 2 * rest / period * period;
      return static_cast<double>(least);
    };
    Region plane = Region::plane();
    plane.z = bounds.z;
    plane.depth = bounds.depth;
    // A pattern without end has no frame.
    Metadata metadata = node.input().metadata();
    metadata.display_window.reset();
    return add_move(node, node.input().with_metadata(std::move(metadata)), Edge::loop,
                    Matrix::translation(-offset("offset-x", bounds.width), -offset("offset-y", bounds.height)), plane);
  }
};

const RegisterOp<TilePlane> tile;

}  // namespace
}  // namespace kiln::transform
