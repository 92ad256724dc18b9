#include "ops/source/named_format.hpp"

#include <kiln/engine/point_op.hpp>

#include <algorithm>

namespace kiln {
namespace {

struct FlatColour {
  static constexpr OpInfo info{.name = "color", .summary = "One colour, without end.", .input = Pad::absent};
  static constexpr Param params[]{
      {.name = "value", .type = ParamType::colour, .initial = "black", .example = "#ff800080", .doc = "The colour."},
      format_param};
  static constexpr int inputs = 0;

  template <class F>
  static Rgba<F> pixel(Rgba<F> value) {
    return value;
  }

  static Wire expand(Expansion& node) {
    const Colour value = node.params().colour("value");
    return add_source(node, formula_of<FlatColour>(), {value.r, value.g, value.b, value.a});
  }
};

struct Rectangle {
  static constexpr OpInfo info{
      .name = "rectangle", .summary = "One colour, in bounds of whole pixels.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 42, .unit = "pixels", .example = -7.5, .doc = "The left side."},
      {.name = "y", .initial = 42, .unit = "pixels", .example = 12, .doc = "The top."},
      {.name = "width", .initial = 23, .min = 0, .unit = "pixels", .example = 90, .doc = "The number of columns."},
      {.name = "height", .initial = 42, .min = 0, .unit = "pixels", .example = 50, .doc = "The number of rows."},
      {.name = "color", .type = ParamType::colour, .initial = "green", .example = "#2060c0c0", .doc = "The colour."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const auto whole = [&](const char* name) {
      return static_cast<std::int64_t>(std::clamp(node.params().number(name), -0x1p40, 0x1p40));
    };
    const Wire plane = node.add("color", {}, {{"value", node.params().colour("color")}});
    return node.add_copy(plane, plane.format(), {whole("x"), whole("y"), 0, whole("width"), whole("height")});
  }
};

const RegisterOp<FlatColour> flat_colour;
const RegisterOp<Rectangle> rectangle;

}  // namespace
}  // namespace kiln
