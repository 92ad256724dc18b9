#include "bench/peers/cairo.hpp"

#ifdef KILN_HAS_CAIRO

#include <cairo.h>

#include <memory>

namespace kiln::bench {
namespace {

using contour::Point;
using CairoPath = std::unique_ptr<cairo_path_t, decltype(&cairo_path_destroy)>;

void set_transform(cairo_t* cairo, const contour::Affine& t) {
  const cairo_matrix_t matrix{t.a, t.b, t.c, t.d, t.e, t.f};
  cairo_set_matrix(cairo, &matrix);
}

CairoPath cairo_path_of(cairo_t* cairo, const contour::Shape& shape) {
  const auto curve = [&](const contour::Curve& part) {
    // Cairo has no weights. This makes an arc the usual cubic, and leaves a cubic as it is.
    const double reach = 4 * part.weights[1] / (3 * part.weights[1] + 1);
    const auto& p = part.points;
    const Point first = mix(p[0], p[1], reach), second = mix(p[3], p[2], reach);
    cairo_curve_to(cairo, first.x, first.y, second.x, second.y, p[3].x, p[3].y);
  };
  cairo_new_path(cairo);
  set_transform(cairo, shape.transform);
  shape.path->visit({}, {.move = [&](Point to) { cairo_move_to(cairo, to.x, to.y); },
                         .line = [&](Point to) { cairo_line_to(cairo, to.x, to.y); },
                         .curve = curve,
                         .close = [&] { cairo_close_path(cairo); }});
  return {cairo_copy_path(cairo), cairo_path_destroy};
}

void paint_mark(cairo_t* cairo, const contour::Mark& mark, const cairo_path_t* path) {
  const auto [r, g, b, a] = mark.paint.samples;
  cairo_set_source_rgba(cairo, r / a, g / a, b / a, a);
  set_transform(cairo, mark.shape.transform);
  cairo_new_path(cairo);
  cairo_append_path(cairo, path);
  // Both libraries list the rules, caps and joins in the same order.
  cairo_set_fill_rule(cairo, static_cast<cairo_fill_rule_t>(mark.shape.interior.rule));
  if (!mark.shape.pen) return cairo_fill(cairo);

  const contour::Pen& pen = *mark.shape.pen;
  cairo_set_line_width(cairo, pen.width);
  cairo_set_line_cap(cairo, static_cast<cairo_line_cap_t>(pen.cap));
  cairo_set_line_join(cairo, static_cast<cairo_line_join_t>(pen.join));
  cairo_set_miter_limit(cairo, pen.miter_limit);
  cairo_set_dash(cairo, pen.dashes.data(), static_cast<int>(pen.dashes.size()), pen.dash_offset);
  cairo_stroke(cairo);
}

}  // namespace

void time_cairo(const Bench& bench, const std::string& work, const contour::Drawing& drawing, const Region& bounds) {
  if (!drawing.groups.empty()) return;
  cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, bounds.width, bounds.height);
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo{cairo_create(surface), cairo_destroy};
  cairo_surface_destroy(surface);

  std::vector<CairoPath> paths;
  paths.reserve(drawing.marks.size());
  for (const contour::Mark& mark : drawing.marks) paths.push_back(cairo_path_of(cairo.get(), mark.shape));
  bench.time_peer(work, "Cairo, one CPU core", [&] {
    cairo_set_operator(cairo.get(), CAIRO_OPERATOR_CLEAR);
    cairo_paint(cairo.get());
    cairo_set_operator(cairo.get(), CAIRO_OPERATOR_OVER);
    for (std::size_t i = 0; i < paths.size(); ++i) paint_mark(cairo.get(), drawing.marks[i], paths[i].get());
    if (const auto status = cairo_status(cairo.get()); status != CAIRO_STATUS_SUCCESS) {
      throw Error(std::string{"Cairo: "} + cairo_status_to_string(status));
    }
  });
}

}  // namespace kiln::bench

#else

void kiln::bench::time_cairo(const Bench& /*bench*/, const std::string& /*work*/, const contour::Drawing& /*drawing*/,
                             const Region& /*bounds*/) {}

#endif
