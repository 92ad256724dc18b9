#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct InvertLinear {
  static constexpr OpInfo info{
      .name = "invert-linear", .aliases = "invert", .summary = "Takes linear values from 1.", .unit_range = true};

  template <class F>
  static F channel(F c) {
    return 1 - c;
  }
};

struct InvertGamma : InvertLinear {
  static constexpr OpInfo info{.name = "invert-gamma",
                               .summary = "Takes encoded values from 1, as a negative does.",
                               .light = Light::encoded,
                               .unit_range = true};
};

const RegisterPointOp<InvertLinear> invert_linear;
const RegisterPointOp<InvertGamma> invert_gamma;

}  // namespace
}  // namespace kiln
