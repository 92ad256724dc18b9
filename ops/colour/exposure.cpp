#include "ops/colour/colour_range.hpp"

#include <kiln/engine/point_op.hpp>

#include <algorithm>

namespace kiln {
namespace {

struct Exposure {
  static constexpr OpInfo info{
      .name = "exposure", .summary = "Brightens or darkens by photographic stops.", .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "black-level", .initial = 0, .example = 0.05,
       .doc = "The value that becomes black; on colour, from -0.1 to 0.1."},
      {.name = "exposure", .initial = 0, .unit = "stops", .example = 1.5, .doc = "Each stop doubles the light."}};
  // clang-format on

  static std::vector<float> prepare(const Expansion& node) {
    const double black = value_within(node, "black-level", 0.1);
    const double gain = std::exp2(node.params().number("exposure"));
    // On colour, the value that becomes white stays where it is. Data has no white.
    const double scale = node.input().format().is_data() ? gain : 1 / std::max(1 / gain - black, 1e-6);
    return {static_cast<float>(black), static_cast<float>(scale)};
  }

  template <class F>
  static F channel(F c, F black, F scale) {
    return (c - black) * scale;
  }
};

const RegisterPointOp<Exposure> exposure;

}  // namespace
}  // namespace kiln
