#include "ops/brush/airbrush.hpp"
#include "ops/vector/painting.hpp"
#include "ops/vector/path/syntax.hpp"

#include <fmt/format.h>

namespace kiln::contour {
namespace {

/// Notes points at equal distances along each contour. The first lies that far from the contour's start.
class DabSpacer final : public ContourSink {
public:
  explicit DabSpacer(double spacing) : spacing_(spacing) {}

  void move_to(Point to) override {
    start_ = current_ = to;
    until_next_ = spacing_;
  }

  void line_to(Point to, bool /*smooth*/) override {
    const double distance = length(to - current_);
    require_room_for(distance);
    for (; until_next_ <= distance; until_next_ += spacing_) {
      const Point at = mix(current_, to, until_next_ / distance);
      if (std::max(std::abs(at.x), std::abs(at.y)) < Region::limit) dabs_.push_back(brush::Dab::at(at.x, at.y));
    }
    until_next_ -= distance;
    travelled_ += distance;
    current_ = to;
  }

  void close() override { line_to(start_, false); }

  /// Throws Error if the stroke cannot go on for this distance.
  void require_room_for(double distance) const {
    constexpr double most_dabs = 1 << 22;
    if (travelled_ + distance <= most_dabs * spacing_) return;
    throw Error(fmt::format("a stroke of this width may be at most {:.0f} pixels long; vector-stroke draws longer ones",
                            most_dabs * spacing_));
  }

  std::vector<brush::Dab> take_dabs() { return std::move(dabs_); }

private:
  double spacing_, until_next_ = 0, travelled_ = 0;
  Point start_, current_;
  std::vector<brush::Dab> dabs_;
};

/// `extent` is the box around the shape's path.
std::vector<brush::Dab> dabs_along(const Shape& shape, const Box& extent, double width) {
  constexpr double dabs_per_width = 10;
  DabSpacer spacer{width / dabs_per_width};
  // A vast curve is refused before it is flattened.
  spacer.require_room_for(std::max(extent.size().x, extent.size().y));
  flatten(*shape.path, shape.transform, extent.grown(1), {}, spacer);
  return spacer.take_dabs();
}

struct BrushPath {
  static constexpr OpInfo info{.name = "path",
                               .summary = "Fills a path, and then draws along it with a soft round brush.",
                               .input = Pad::optional};
  // clang-format off
  static constexpr Param params[]{
      {.name = "d", .type = ParamType::text, .required = true, .example = "M3.5 6 L28 9.25 C20 20 34 28 11 22 Z",
       .doc = "The path, as SVG path data."},
      {.name = "transform", .type = ParamType::text, .initial = "", .example = "translate(4 -2.5) rotate(12)",
       .doc = "Moves the path, as an SVG transform list. The brush keeps its size."},
      {.name = "fill", .type = ParamType::colour, .initial = "rgba(0,0,0,0.6)", .example = "#e07020c0",
       .doc = "The paint inside, which is mixed as encoded values."},
      {.name = "fill-opacity", .initial = 1, .min = -2, .max = 2, .example = 0.6,
       .doc = "Multiplies the fill's alpha, which is then kept within 0 to 1."},
      {.name = "fill-rule", .type = ParamType::choice, .initial = "nonzero", .choices = "nonzero evenodd",
       .doc = "Which winding numbers count as inside."},
      {.name = "stroke", .type = ParamType::colour, .initial = "transparent", .example = "#2060c0e0",
       .doc = "The brush's paint, which is mixed in linear light."},
      {.name = "stroke-width", .initial = 2, .min = 0, .max = 200, .unit = "pixels", .example = 6.5,
       .doc = "The brush's diameter. At 0.1 or less it draws nothing."},
      {.name = "stroke-opacity", .initial = 1, .min = -2, .max = 2, .example = 0.3,
       .doc = "The strength of each dab of the brush. About ten of them overlap, so even 0.3 nearly covers."},
      {.name = "stroke-hardness", .initial = 0.6, .min = 0, .max = 1, .example = 0.2,
       .doc = "The share of the brush's radius that has full strength. At 1 the edge is not antialiased."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Shape shape{.path = std::make_shared<const Path>(parse_path(given.text("d"))),
                      .transform = parse_transform(given.text("transform")),
                      .interior = {given.choice<FillRule>("fill-rule")}};
    const Box extent = shape.path->bounds(shape.transform);
    const Colour fill = given.colour("fill"), stroke = given.colour("stroke");
    const double fill_opacity = given.number("fill-opacity"), width = given.number("stroke-width");
    const double flow = std::clamp(stroke.a, 0.0f, 1.0f) * given.number("stroke-opacity");
    const bool fills = fill.a > 0 && fill_opacity > 0, strokes = flow > 0 && width > finest_pen && !extent.empty();

    const Region painted = pixels_touched(extent.grown(strokes ? width / 2 : 0));
    const Region bounds = joined_with_input(node, enclosing(gegl_bounds(extent, width, 0), painted));
    const auto add_fill = [&] {
      return add_painting(node, {.shape = shape,
                                 .colour = fill,
                                 .opacity = fill_opacity,
                                 .painted = fills ? pixels_touched(extent) : Region{},
                                 .bounds = bounds,
                                 .light = Light::encoded});
    };
    if (!strokes) return add_fill();

    const Wire below = fills || !node.optional_input() ? add_fill() : node.input();
    ImageInfo output = canvas_for(node.optional_input(), stroke, bounds, Light::linear);
    output.format.colours = std::max(output.format.colours, below.format().colours);
    const Paint paint = paint_of(stroke, 1, output.format);
    const brush::Brush tip{.radius = width / 2,
                           .hardness = given.number("stroke-hardness"),
                           .flow = flow,
                           .samples = paint.samples,
                           .alpha = paint.alpha};
    return brush::add_airbrush(node, below, output, tip, dabs_along(shape, extent, width));
  }
};

const RegisterOp<BrushPath> brush_path;

}  // namespace
}  // namespace kiln::contour
