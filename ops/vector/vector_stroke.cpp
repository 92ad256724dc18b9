#include "ops/vector/painting.hpp"
#include "ops/vector/path/syntax.hpp"

namespace kiln::contour {
namespace {

struct VectorStroke {
  static constexpr OpInfo info{.name = "vector-stroke",
                               .summary = "Draws along a path with a round pen, mixing encoded values.",
                               .input = Pad::optional};
  // clang-format off
  static constexpr Param params[]{
      {.name = "d", .type = ParamType::text, .required = true, .example = "M3.5 6 L28 9.25 C20 20 34 28 11 22 Z",
       .doc = "The path, as SVG path data."},
      {.name = "color", .type = ParamType::colour, .initial = "black", .example = "#e07020c0", .doc = "The paint."},
      {.name = "width", .initial = 2, .min = 0, .max = 200, .unit = "pixels", .example = 4.5,
       .doc = "The pen's diameter. At 0.1 or less it draws nothing."},
      paint_opacity_param,
      {.name = "transform", .type = ParamType::text, .initial = "", .example = "translate(4 -2.5) rotate(12)",
       .doc = "Moves the path, as an SVG transform list. The pen keeps its size."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const double width = given.number("width");
    const Pen pen{.width = width, .cap = Cap::round, .join = Join::round, .scales = false};
    const Shape shape{.path = std::make_shared<const Path>(parse_path(given.text("d"))),
                      .transform = parse_transform(given.text("transform")),
                      .pen = std::make_shared<const Pen>(pen)};
    const Box path = shape.path->bounds(shape.transform);
    const Region painted = width > finest_pen ? pixels_touched(path.grown(width / 2)) : Region{};
    return add_painting(node,
                        {.shape = shape,
                         .colour = given.colour("color"),
                         .opacity = given.number("opacity"),
                         .painted = painted,
                         .bounds = joined_with_input(node, enclosing(gegl_bounds(path, width, width / 2), painted)),
                         .light = Light::encoded});
  }
};

const RegisterOp<VectorStroke> vector_stroke;

}  // namespace
}  // namespace kiln::contour
