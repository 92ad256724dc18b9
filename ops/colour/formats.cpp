// The ops that change how a picture is stored, or how its numbers are understood.

#include "ops/colour/models.hpp"
#include "ops/source/named_format.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::colour {
namespace {

struct ConvertFormat {
  static constexpr OpInfo info{.name = "convert-format",
                               .summary = "Stores the same colours in another pixel format, with sRGB's primaries.",
                               .discontinuous = true};
  static constexpr Param params[]{
      {.name = "format",
       .type = ParamType::text,
       .example = "Y'A float",
       .doc = "The format, by its name in GEGL: grey, RGB, HSV, HSL, or CIE's L, Lab, LCH(ab) or Yuv. Integer types "
              "clamp and round."}};

  static Wire expand(Expansion& node) {
    if (!node.params().has("format")) return node.input();
    return add_conversion(node, node.input(), node.params().text("format"));
  }
};

struct CastFormat {
  static constexpr OpInfo info{.name = "cast-format",
                               .summary = "Converts to one pixel format, and takes the numbers to be of another.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "input-format", .type = ParamType::text, .required = true, .example = "R'G'B'A float",
       .doc = "The format that gives the numbers, named as for convert-format."},
      {.name = "output-format", .type = ParamType::text, .required = true, .example = "RGBA float",
       .doc = "What they then stand for. It must have as many channels, of the same type."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    return add_cast(node, node.input(), node.params().text("input-format"), node.params().text("output-format"));
  }
};

struct DivideByAlpha {
  static constexpr OpInfo info{
      .name = "unpremultiply",
      .summary = "Divides colours by alpha, for a picture whose file does not say that they were multiplied by it."};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return map_rgb(in, [&](const F& c) { return where(in.a == 0, 0, c / in.a); });
  }
};

const RegisterOp<ConvertFormat> convert_format;
const RegisterOp<CastFormat> cast_format;
const RegisterPointOp<DivideByAlpha> unpremultiply;

}  // namespace
}  // namespace kiln::colour
