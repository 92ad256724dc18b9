#include <kiln/engine/module.hpp>

#include <limits>

namespace kiln::lettering {
namespace {

struct Text {
  static constexpr double longest_box = 1'000'000;
  using Stated = std::numeric_limits<std::int32_t>;

  static constexpr OpInfo info{
      .name = "text", .summary = "Draws text on transparency, in the bounds of its ink.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "string", .type = ParamType::text, .initial = "Hello", .example = "Two short\\nlines",
       .doc = "Plain text in UTF-8, which is never read as markup. It may have C's escapes, such as \\n for a new line."},
      {.name = "font", .type = ParamType::text, .initial = "Sans", .example = "Serif Bold",
       .doc = "A family, and then any words for its style. A font that is missing is replaced, with a warning."},
      {.name = "size", .initial = 10, .min = 0, .max = 2048, .unit = "pixels", .example = 23.5, .doc = "The size of an em."},
      {.name = "color", .type = ParamType::colour, .initial = "black", .example = "#e07020c0", .doc = "The ink."},
      {.name = "wrap", .type = ParamType::integer, .initial = -1, .min = -1, .max = longest_box, .unit = "pixels",
       .example = 70, .doc = "The width at which lines break between words, or -1 for none."},
      {.name = "vertical-wrap", .type = ParamType::integer, .initial = -1, .min = -1, .max = longest_box, .unit = "pixels",
       .example = 90, .doc = "The height in which vertical-alignment places the text, or -1 for none."},
      {.name = "alignment", .type = ParamType::integer, .initial = 0, .min = 0, .max = 2, .example = 1,
       .doc = "0 is left, 1 centred and 2 right, within wrap or the widest line. Text that runs from right to left swaps the sides."},
      {.name = "vertical-alignment", .type = ParamType::integer, .initial = 0, .min = 0, .max = 2, .example = 2,
       .doc = "0 is the top, 1 the middle and 2 the bottom of vertical-wrap."},
      {.name = "width", .type = ParamType::integer, .initial = 0, .min = Stated::min(), .max = Stated::max(),
       .example = 26, .doc = "Ignored. GEGL reports a size here, so its graph files may have one."},
      {.name = "height", .type = ParamType::integer, .initial = 0, .min = Stated::min(), .max = Stated::max(),
       .example = 6, .doc = "Ignored too."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    return op_in({.name = "text", .package = "libpango1.0-dev"}, info.name).expand(node);
  }
};

const RegisterOp<Text> text_op;

}  // namespace
}  // namespace kiln::lettering
