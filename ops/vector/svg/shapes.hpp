#pragma once

#include "ops/vector/path/path.hpp"
#include "ops/vector/svg/document.hpp"
#include "ops/vector/svg/values.hpp"

#include <optional>

namespace kiln::svg {

/// Reads the attributes that place and size an element. A bad one is an Error that gives the line.
class Geometry {
public:
  Geometry(Element element, const Measures& measures, const Document& document)
      : element_(element), measures_(measures), document_(document) {}

  /// Lengths along each axis. Empty when the attribute is missing or `auto`.
  std::optional<double> across(const char* name) const { return length(name, measures_.viewport.x); }
  std::optional<double> down(const char* name) const { return length(name, measures_.viewport.y); }
  contour::Point point(const char* x, const char* y) const { return {across(x).value_or(0), down(y).value_or(0)}; }

  std::optional<contour::Box> view_box() const;

  /// The outline of a `path` or a basic shape. Empty for other elements.
  std::optional<contour::Path> path() const;

private:
  std::optional<double> length(const char* name, double whole) const;
  template <class Read>
  auto read(const char* name, const Read& read_text) const;

  /// Either stands for the other when that is missing.
  contour::Point radii() const;
  contour::Path rectangle() const;
  contour::Path ellipse(contour::Point radii) const;
  contour::Path polyline(bool closed) const;

  Element element_;
  Measures measures_;
  const Document& document_;
};

}  // namespace kiln::svg
