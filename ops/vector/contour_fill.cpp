#include "ops/vector/painting.hpp"
#include "ops/vector/path/syntax.hpp"

namespace kiln::contour {
namespace {

struct ContourFill {
  static constexpr OpInfo info{.name = "contour-fill",
                               .aliases = "fill-path",
                               .summary = "Paints the inside of a path over the input, with exact antialiasing.",
                               .input = Pad::optional};
  static constexpr Param params[]{
      {.name = "d",
       .type = ParamType::text,
       .required = true,
       .example = "M3.5 2 L40 9.25 C30 20 44 31 21 30 A9 7 20 0 1 4 17 Z M12 8 h14.5 v12 h-14.5 Z",
       .doc = "The path, as SVG path data. Open contours are closed."},
      {.name = "color",
       .type = ParamType::colour,
       .initial = "black",
       .example = "#e07020c0",
       .doc = "The paint. On data its linear value is painted, so rgb(40,40,40) paints 40."},
      paint_opacity_param,
      {.name = "fill-rule",
       .type = ParamType::choice,
       .initial = "nonzero",
       .choices = "nonzero evenodd",
       .example = "evenodd",
       .doc = "Which winding numbers count as inside."},
      {.name = "invert",
       .type = ParamType::boolean,
       .initial = "false",
       .example = "true",
       .doc = "Paints the outside instead."},
      {.name = "transform",
       .type = ParamType::text,
       .initial = "",
       .example = "translate(4 -2.5) rotate(12)",
       .doc = "Moves the path, as an SVG transform list."},
  };

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Shape shape{.path = std::make_shared<const Path>(parse_path(given.text("d"))),
                      .transform = parse_transform(given.text("transform")),
                      .interior = {given.choice<FillRule>("fill-rule"), given.boolean("invert")}};
    const Region extent = pixels_touched(shape.path->bounds(shape.transform));
    return add_painting(node, {.shape = shape,
                               .colour = given.colour("color"),
                               .opacity = given.number("opacity"),
                               .painted = shape.interior.inverted ? Region::plane() : extent,
                               .bounds = node.optional_input() ? node.input().bounds() : extent});
  }
};

const RegisterOp<ContourFill> contour_fill;

}  // namespace
}  // namespace kiln::contour
