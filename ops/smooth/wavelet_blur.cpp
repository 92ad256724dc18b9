// One level of the "a trous" wavelet transform: the weights 1, 2 and 1, with gaps between them.

#include "ops/blur/lines.hpp"

#include <kiln/engine/stencil_op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::smooth {
namespace {

using blur::Axis;

struct Hat {
  template <class F>
  static F channel(Window<F> in, Index<F> dx, Index<F> dy) {
    return (in(-dx, -dy) + in(dx, dy)) * 0.25f + in(0, 0) * 0.5f;
  }
};

Wire add_hat(Expansion& node, const Wire& image, Axis axis) {
  // A tap that lies farther off than the image is long reads the same edge pixel.
  const std::int64_t gap = std::min(static_cast<std::int64_t>(std::ceil(node.params().number("radius"))),
                                    blur::interval_of(image.bounds(), axis).length);
  if (gap == 0 || image.bounds().empty()) return image;
  const Reading reading = working_reading(image, Light::encoded, Alpha::premultiplied, Edge::clamp);
  return add_stencil(node, stencil_of<Hat>(),
                     {{reading}, reading.format, axis == Axis::x ? constants_of(gap, 0) : constants_of(0, gap)});
}

// clang-format off
constexpr Param gap_param{
    .name = "radius", .initial = 1, .min = 0, .max = 1500, .unit = "pixels", .example = 3.5,
    .doc = "How far off the outer taps lie, rounded up. For a decomposition, double it from one level to the next."};
// clang-format on

struct WaveletBlur1d {
  static constexpr OpInfo info{.name = "wavelet-blur-1d", .summary = "Blurs as wavelet-blur does, along one axis."};
  // clang-format off
  static constexpr Param params[]{
      gap_param,
      {.name = "orientation", .type = ParamType::choice, .initial = "horizontal", .choices = "horizontal vertical",
       .doc = "The axis to blur along."}};
  // clang-format on

  static Wire expand(Expansion& node) { return add_hat(node, node.input(), node.params().choice<Axis>("orientation")); }
};

struct WaveletBlur {
  static constexpr OpInfo info{
      .name = "wavelet-blur",
      .summary = "Blurs with three spaced taps along each axis, as one level of a wavelet decomposition."};
  static constexpr Param params[]{gap_param};

  static Wire expand(Expansion& node) { return add_hat(node, add_hat(node, node.input(), Axis::x), Axis::y); }
};

const RegisterOp<WaveletBlur1d> wavelet_blur_1d;
const RegisterOp<WaveletBlur> wavelet_blur;

}  // namespace
}  // namespace kiln::smooth
