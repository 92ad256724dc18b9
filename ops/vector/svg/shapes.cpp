#include "ops/vector/svg/shapes.hpp"

#include "ops/vector/path/syntax.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

namespace kiln::svg {

using contour::Path;
using contour::Point;

template <class Read>
auto Geometry::read(const char* name, const Read& read_text) const {
  try {
    return read_text(element_.attribute(name).value());
  } catch (const Error& error) {
    document_.give_up(element_, fmt::format("a faulty {} ({})", name, error.what()));
  }
}

std::optional<double> Geometry::length(const char* name, double whole) const {
  return read(name, [&](std::string_view text) -> std::optional<double> {
    if (trimmed(text).empty() || trimmed(text) == "auto") return std::nullopt;
    return read_length(text, whole, measures_.font_size);
  });
}

std::optional<contour::Box> Geometry::view_box() const {
  return read("viewBox", [](std::string_view text) -> std::optional<contour::Box> {
    const std::vector<double> n = read_numbers(text);
    if (n.empty()) return std::nullopt;
    if (n.size() != 4 || n[2] < 0 || n[3] < 0)
      throw Error("expected x, y, and a width and height that are not negative");
    return contour::Box{{n[0], n[1]}, {n[0] + n[2], n[1] + n[3]}};
  });
}

contour::Affine Geometry::fit(const contour::Box& view, Point size) const {
  return read("preserveAspectRatio", [&](std::string_view text) { return fit_view(view, size, text); });
}

std::optional<Path> Geometry::path() const {
  const std::string_view name = document_.name_of(element_);
  if (name == "path") {
    return read("d", [](std::string_view text) { return text == "none" ? Path{} : contour::parse_path(text); });
  }
  if (name == "rect") return rectangle();
  if (name == "ellipse") return ellipse(radii());
  if (name == "circle") {
    const double radius = length("r", measures_.diagonal()).value_or(0);
    return ellipse({radius, radius});
  }
  if (name == "polyline" || name == "polygon") return polyline(name == "polygon");
  if (name != "line") return std::nullopt;
  Path line;
  line.move_to(point("x1", "y1"));
  line.line_to(point("x2", "y2"));
  return line;
}

Point Geometry::radii() const {
  const auto x = across("rx"), y = down("ry");
  if (x.value_or(0) < 0 || y.value_or(0) < 0) document_.give_up(element_, "a negative radius");
  return {x.value_or(y.value_or(0)), y.value_or(x.value_or(0))};
}

Path Geometry::rectangle() const {
  const Point low = point("x", "y"), size = point("width", "height"), high = low + size, wanted = radii();
  if (size.x <= 0 || size.y <= 0) return {};
  if (wanted.x <= 0 || wanted.y <= 0) return Path::rectangle({low, high});

  const Point r{std::min(wanted.x, size.x / 2), std::min(wanted.y, size.y / 2)};
  Path path;
  const auto side_and_corner = [&](Point side_end, Point corner_end) {
    path.line_to(side_end);
    path.arc_to({r}, corner_end);
  };
  path.move_to({low.x + r.x, low.y});
  side_and_corner({high.x - r.x, low.y}, {high.x, low.y + r.y});
  side_and_corner({high.x, high.y - r.y}, {high.x - r.x, high.y});
  side_and_corner({low.x + r.x, high.y}, {low.x, high.y - r.y});
  side_and_corner({low.x, low.y + r.y}, {low.x + r.x, low.y});
  path.close();
  return path;
}

Path Geometry::ellipse(Point radii) const {
  const Point centre = point("cx", "cy");
  return radii.x > 0 && radii.y > 0 ? Path::ellipse(centre, radii) : Path{};
}

Path Geometry::polyline(bool closed) const {
  return read("points", [&](std::string_view text) {
    const std::vector<double> n = read_numbers(text);
    if (n.size() % 2 == 1) throw Error("the last point has no y");
    Path path;
    for (std::size_t i = 0; i < n.size(); i += 2) i == 0 ? path.move_to({n[0], n[1]}) : path.line_to({n[i], n[i + 1]});
    if (closed) path.close();
    return path;
  });
}

std::optional<Point> declared_size(const Document& document) {
  const Geometry root{document.root(), {}, document};
  const Point given = root.point("width", "height");
  if (given.x > 0 && given.y > 0) return given;
  const auto view_box = root.view_box();
  if (!view_box) return std::nullopt;
  const Point view = view_box->size();
  if (given.x > 0) return view * (given.x / view.x);
  return given.y > 0 ? view * (given.y / view.y) : view;
}

Point checked_size(Point size, const Document& document) {
  if (size.x > 0 && size.y > 0 && size.finite()) return size;
  document.fail(document.root(), "the drawing has no size; give it a viewBox");
}

}  // namespace kiln::svg
