#include "ops/vector/path/syntax.hpp"
#include "ops/vector/raster/rasteriser.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::contour {
namespace {

/// The pixels that a box touches, as far as pixels go. It is not widened for less than `slack`.
Region pixels_touched(const Box& box, double slack) {
  if (box.empty()) return {};
  const auto whole = [](double at) {
    return static_cast<std::int64_t>(std::clamp<double>(at, -Region::limit, Region::limit));
  };
  const std::int64_t x = whole(std::floor(box.low.x + slack)), y = whole(std::floor(box.low.y + slack));
  return {x, y, 0, whole(std::ceil(box.high.x - slack)) - x, whole(std::ceil(box.high.y - slack)) - y};
}

/// The input's channels, or as many more as the colour needs.
Format format_for_painting(const Format& input, const Colour& colour) {
  Format format = input.working(Light::linear, Alpha::premultiplied);
  if (!format.is_data() && !colour.is_grey()) format.colours = 3;
  return format;
}

Paint paint_of(const Colour& colour, double opacity, const Format& format) {
  Paint paint{samples_of({colour.r, colour.g, colour.b}, format),
              std::clamp(colour.a, 0.0f, 1.0f) * static_cast<float>(opacity)};
  if (format.is_data() && colour.is_grey()) paint.samples.fill(colour.r);
  for (float& sample : paint.samples) sample *= paint.alpha;
  return paint;
}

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
      {.name = "opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies the colour's alpha."},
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
    // Arcs and rotations end a rounding error away from where they should.
    const Region extent = pixels_touched(shape.path->bounds(shape.transform), 1e-7);
    const Colour colour = given.colour("color");

    const auto& input = node.optional_input();
    if (!input && extent.empty()) throw Error("the path has no area, and there is no input to take the bounds from");
    ImageInfo output = input ? input->info() : ImageInfo{extent, {.alpha = Alpha::straight}};
    output.format = format_for_painting(output.format, colour);

    const Paint paint = paint_of(colour, given.number("opacity"), output.format);
    const Region slice{output.bounds.x, output.bounds.y, 0, output.bounds.width, output.bounds.height};
    const Region painted = shape.interior.inverted ? slice : intersection(slice, extent);
    return node.add_area<Rasteriser>(Drawing{.marks = {{shape, paint}}}, painted, output, input);
  }
};

const RegisterOp<ContourFill> contour_fill;

}  // namespace
}  // namespace kiln::contour
