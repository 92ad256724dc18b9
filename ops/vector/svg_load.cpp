#include "ops/io/source.hpp"
#include "ops/resample/drawn_picture.hpp"
#include "ops/vector/svg/document.hpp"
#include "ops/vector/svg/librsvg/module.hpp"
#include "ops/vector/svg/painter.hpp"
#include "ops/vector/svg/xml_text.hpp"

#include <fmt/format.h>
#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/remark.hpp>
#include <kiln/formats/params.hpp>
#include <kiln/support/file_errors.hpp>

namespace kiln::svg {
namespace {

using contour::Affine;
using contour::Point;

/// A side that is not asked for keeps the aspect.
Point wanted_size(const Params& params, Point natural) {
  const auto side = [&](std::string_view name) { return static_cast<double>(params.integer(name)); };
  const Point asked{side("width"), side("height")};
  if (asked.x == 0 || asked.y == 0) throw Error("width and height must be at least 1, or else -1");
  if (asked.x > 0 && asked.y > 0) return asked;
  if (asked.x > 0) return natural * (asked.x / natural.x);
  return asked.y > 0 ? natural * (asked.y / natural.y) : natural;
}

Region bounds_for(Point size) {
  if (!(size.x < Region::limit - 1 && size.y < Region::limit - 1)) {
    throw Error(fmt::format("{:g} by {:g} pixels is too large; set a smaller width or height", size.x, size.y));
  }
  const auto whole = [](double side) { return static_cast<std::int64_t>(std::max(std::ceil(side - 1e-4), 1.0)); };
  return {.width = whole(size.x), .height = whole(size.y)};
}

/// kiln's own rasteriser is far quicker and runs on any device, so librsvg gets only what that cannot paint whole.
Painter choose_painter(Expansion& node, const io::Source& source, const Format& format) {
  std::string feature;
  try {
    Painter painter = own_painter(source, format);
    add_remark(node, "kiln's rasteriser paints the drawing");
    return painter;
  } catch (const Unsupported& unsupported) {
    feature = unsupported.what();
  }
  try {
    librsvg();
  } catch (const Error& missing) {
    throw Error(fmt::format("{} needs librsvg: {}", feature, missing.what()));
  }
  add_remark(node, "librsvg paints the drawing, because of " + feature);
  const Warn warn = warn_naming(source.name(), node.warn());
  if (format.light == Light::linear) {
    warn(fmt::format("blend=linear has no effect: {} needs librsvg, which blends sRGB values", feature));
  }
  return librsvg_painter(source, format, node.sandbox(), warn);
}

/// Paints the drawing at this size, with a recipe by which a `resize` has it painted at another.
Wire add_drawing(Expansion& node, const Painter& painter, Point size) {
  const Affine to_size = Affine::scaling({size.x / painter.size.x, size.y / painter.size.y});
  const auto repaint = [paint = painter.paint, to_size](Expansion& resize, const resample::AxisWindow& across,
                                                        const resample::AxisWindow& down) {
    const Affine to_outputs =
        Affine::scaling({1 / across.step(), 1 / down.step()}) * Affine::translation({-across.start, -down.start});
    return paint(resize, to_outputs * to_size, {.width = across.outputs, .height = down.outputs});
  };
  return painter.paint(node, to_size, bounds_for(size)).with_recipe(resample::DrawnPicture{size.x, size.y, repaint});
}

struct SvgLoad {
  static constexpr OpInfo info{
      .name = "svg-load", .summary = "Paints an SVG drawing on transparency.", .input = Pad::absent};
  static constexpr Param params[]{
      {.name = "path", .type = ParamType::path, .example = "drawing.svg", .doc = "The SVG file."},
      io::uri_param,
      {.name = "width",
       .type = ParamType::integer,
       .initial = -1,
       .min = -1,
       .unit = "pixels",
       .example = 96,
       .doc = "The width to paint it at. At -1 it follows the other side, or the file."},
      {.name = "height",
       .type = ParamType::integer,
       .initial = -1,
       .min = -1,
       .unit = "pixels",
       .example = 80,
       .doc = "The height to paint it at. At -1 it follows the other side, or the file."},
      {.name = "blend",
       .type = ParamType::choice,
       .initial = "encoded",
       .choices = "linear encoded",
       .example = "linear",
       .doc = "Whether edges and translucent paint mix on sRGB values, as in a browser, or in linear light."},
  };

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const io::Source source{given};
    const Format format{.alpha = Alpha::premultiplied, .light = given.choice<Light>("blend")};
    return naming(source.name(), [&] {
      const Painter painter = choose_painter(node, source, format);
      return add_drawing(node, painter, wanted_size(given, painter.size));
    });
  }
};

const RegisterOp<SvgLoad> svg_load;
const RegisterFileFormat svg_format{{.name = "SVG",
                                     .extensions = ".svg .svgz",
                                     .recognises = starts_like_svg,
                                     .load_op = "svg-load",
                                     .load_params = io::drawing_params}};

}  // namespace
}  // namespace kiln::svg
