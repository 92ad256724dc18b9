#include "ops/text/module/glyph_path.hpp"

#include "ops/text/module/owned.hpp"

#include <fmt/format.h>
#include <freetype/ftoutln.h>
#include <pango/pangofc-font.h>
#include <kiln/engine/error.hpp>

#include <cmath>
#include <vector>

namespace kiln::lettering {
namespace {

/// A glyph's contours in the arrays that FreeType works on, with y up. HarfBuzz reads them, because only its font has
/// the variations that Pango chose.
class GlyphContours {
public:
  GlyphContours(hb_font_t* font, hb_codepoint_t glyph) {
    const Owned<hb_draw_funcs_t, hb_draw_funcs_destroy> pen{hb_draw_funcs_create()};
    hb_draw_funcs_set_move_to_func(pen, add_point, nullptr, nullptr);
    hb_draw_funcs_set_line_to_func(pen, add_point, nullptr, nullptr);
    hb_draw_funcs_set_quadratic_to_func(pen, add_quadratic, nullptr, nullptr);
    hb_draw_funcs_set_cubic_to_func(pen, add_cubic, nullptr, nullptr);
    hb_draw_funcs_set_close_path_func(pen, close, nullptr, nullptr);
#if HB_VERSION_ATLEAST(7, 0, 0)
    hb_font_draw_glyph(font, glyph, pen, this);
#else
    hb_font_get_glyph_shape(font, glyph, pen, this);
#endif
    if (points_.size() > FT_OUTLINE_POINTS_MAX) throw Error("a glyph of the font has too many points");
  }

  FT_Outline outline() {
    return {.n_contours = static_cast<decltype(FT_Outline::n_contours)>(ends_.size()),
            .n_points = static_cast<decltype(FT_Outline::n_points)>(points_.size()),
            .points = points_.data(),
            .tags = tags_.data(),
            .contours = ends_.data()};
  }

private:
  static void add(void* self, float x, float y, char tag) {
    auto& contours = *static_cast<GlyphContours*>(self);
    contours.points_.push_back({std::lround(x), std::lround(y)});
    contours.tags_.push_back(tag);
  }

  static void add_point(hb_draw_funcs_t* /*pen*/, void* self, hb_draw_state_t* /*state*/, float x, float y,
                        void* /*data*/) {
    add(self, x, y, FT_CURVE_TAG_ON);
  }

  static void add_quadratic(hb_draw_funcs_t* /*pen*/, void* self, hb_draw_state_t* /*state*/, float control_x,
                            float control_y, float x, float y, void* /*data*/) {
    add(self, control_x, control_y, FT_CURVE_TAG_CONIC);
    add(self, x, y, FT_CURVE_TAG_ON);
  }

  static void add_cubic(hb_draw_funcs_t* /*pen*/, void* self, hb_draw_state_t* /*state*/, float first_x, float first_y,
                        float second_x, float second_y, float x, float y, void* /*data*/) {
    add(self, first_x, first_y, FT_CURVE_TAG_CUBIC);
    add(self, second_x, second_y, FT_CURVE_TAG_CUBIC);
    add(self, x, y, FT_CURVE_TAG_ON);
  }

  static void close(hb_draw_funcs_t* /*pen*/, void* self, hb_draw_state_t* /*state*/, void* /*data*/) {
    auto& contours = *static_cast<GlyphContours*>(self);
    if (!contours.points_.empty()) contours.ends_.push_back(contours.points_.size() - 1);
  }

  std::vector<FT_Vector> points_;
  // These types differ between versions of FreeType.
  std::vector<std::remove_pointer_t<decltype(FT_Outline::tags)>> tags_;
  std::vector<std::remove_pointer_t<decltype(FT_Outline::contours)>> ends_;
};

/// Writes relative path data, and turns y down.
class PathWriter {
public:
  static std::string path_of(FT_Outline& outline) {
    using Point = const FT_Vector*;
    const FT_Outline_Funcs commands{.move_to = [](Point to, void* self) { return write(self, 'm', {to}); },
                                    .line_to = [](Point to, void* self) { return write(self, 'l', {to}); },
                                    .conic_to =
                                        [](Point control, Point to, void* self) {
                                          return write(self, 'q', {control, to});
                                        },
                                    .cubic_to =
                                        [](Point first, Point second, Point to, void* self) {
                                          return write(self, 'c', {first, second, to});
                                        }};
    PathWriter writer;
    if (FT_Outline_Decompose(&outline, &commands, &writer) != 0) throw Error("a glyph of the font is damaged");
    return std::move(writer.data_);
  }

private:
  static int write(void* self, char command, std::initializer_list<const FT_Vector*> points) {
    auto& writer = *static_cast<PathWriter*>(self);
    const FT_Vector from = writer.current_;
    writer.data_ += command;
    for (const FT_Vector* point : points) {
      fmt::format_to(std::back_inserter(writer.data_), "{} {} ", point->x - from.x, from.y - point->y);
      writer.current_ = *point;
    }
    return FT_Err_Ok;
  }

  std::string data_;
  FT_Vector current_{};
};

bool has(const FcPattern* pattern, const char* property) {
  FcBool value = FcFalse;
  FcPatternGetBool(pattern, property, 0, &value);
  return value != FcFalse;
}

}  // namespace

std::optional<std::string> path_of_glyph(PangoFont* font, PangoGlyph glyph) {
  const FcPattern* pattern = pango_fc_font_get_pattern(reinterpret_cast<PangoFcFont*>(font));
  hb_font_t* shapes = pango_font_get_hb_font(font);
  GlyphContours contours{shapes, glyph};
  FT_Outline outline = contours.outline();
  if (outline.n_contours == 0) {
    if (has(pattern, FC_COLOR) || !has(pattern, FC_OUTLINE)) return std::nullopt;
    return "";
  }
  if (FT_Outline_Get_Orientation(&outline) == FT_ORIENTATION_POSTSCRIPT) FT_Outline_Reverse(&outline);
  // Fontconfig asks for this where a family has no bold face.
  if (has(pattern, FC_EMBOLDEN)) {
    constexpr int ems_per_thickening = 24;
    int em = 0;
    hb_font_get_scale(shapes, &em, nullptr);
    FT_Outline_Embolden(&outline, em / ems_per_thickening);
  }
  return PathWriter::path_of(outline);
}

std::string path_of_box(int advance, int em) {
  const int line = em / 16, width = std::max(advance - 2 * line, 4 * line), height = 11 * line;
  const int hole_width = width - 2 * line, hole_height = height - 2 * line;
  return fmt::format("m{} 0v{}h{}v{}z m{} {}h{}v{}h{}z", line, -height, width, height, line, -line, hole_width,
                     -hole_height, -hole_width);
}

}  // namespace kiln::lettering
