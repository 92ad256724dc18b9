#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct Levels {
  static constexpr OpInfo info{
      .name = "levels", .summary = "Maps one range of linear values to another.", .unit_range = true};
  static constexpr Param params[]{
      {.name = "in-low", .initial = 0, .example = 0.1, .doc = "The value that becomes out-low."},
      {.name = "in-high", .initial = 1, .example = 0.8, .doc = "The value that becomes out-high."},
      {.name = "out-low", .initial = 0, .example = 0.05, .doc = "What in-low becomes."},
      {.name = "out-high", .initial = 1, .example = 0.9, .doc = "What in-high becomes."}};

  template <class F>
  static F channel(F c, F in_low, F in_high, F out_low, F out_high) {
    const F in_range = where(in_high == in_low, 1e-6f, in_high - in_low);
    return (c - in_low) * ((out_high - out_low) / in_range) + out_low;
  }
};

const RegisterPointOp<Levels> levels;

}  // namespace
}  // namespace kiln
