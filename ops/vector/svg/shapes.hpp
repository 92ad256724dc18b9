#pragma once

#include "ops/vector/path/path.hpp"
#include "ops/vector/svg/document.hpp"
#include "ops/vector/svg/values.hpp"

#include <optional>

namespace kiln::svg {

/// Reads the attributes that place and size an element. Each throws Unsupported for a faulty one.
class Geometry {
public:
  Geometry(Element element, const Measures& measures, const Document& document)
      : element_(element), measures_(measures), document_(document) {}

  /// Lengths along each axis. Empty when the attribute is missing or `auto`.
  std::optional<double> across(const char* name) const { return length(name, measures_.viewport.x); }
  std::optional<double> down(const char* name) const { return length(name, measures_.viewport.y); }
  contour::Point point(const char* x, const char* y) const { return {across(x).value_or(0), down(y).value_or(0)}; }

  std::optional<contour::Box> view_box() const;
  /// From the view box to a viewport of this size.
  contour::Affine fit(const contour::Box& view, contour::Point size) const;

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

/// The viewport that CSS gives a picture without a size.
inline constexpr contour::Point default_viewport{300, 150};

/// The size that a drawing gives itself, in pixels. A side that is missing, or is a share of some window, follows from
/// the view box. Without a size, the page reaches from the origin as far as anything is painted.
std::optional<contour::Point> declared_size(const Document& document);

/// Returns the size, or throws Error if it has no area.
contour::Point checked_size(contour::Point size, const Document& document);

}  // namespace kiln::svg
