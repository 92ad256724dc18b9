#pragma once

#include "ops/vector/path/geometry.hpp"

#include <kiln/engine/colour.hpp>

#include <string_view>
#include <vector>

// Each of these throws Error when the text is not a value of its kind.
namespace kiln::svg {

/// What relative lengths are measured against, in user units.
struct Measures {
  contour::Point viewport;
  double font_size = 16;

  /// The whole of a percentage that lies along neither axis.
  double diagonal() const { return length(viewport) / std::numbers::sqrt2; }
};

/// A length in any of CSS's units, at 96 pixels to the inch. `whole` is 100%.
double read_length(std::string_view text, double whole, double font_size);

/// Numbers that are separated by spaces or commas.
std::vector<double> read_numbers(std::string_view text);

/// A number or a percentage, clamped to 0..1.
float read_opacity(std::string_view text);

/// A CSS colour. Unlike in a graph, `rgb()` is encoded and runs to 255.
Colour read_css_colour(std::string_view text);

/// From a `viewBox` to a viewport of some size, as a `preserveAspectRatio` says.
contour::Affine fit_view(const contour::Box& view, contour::Point size, std::string_view aspect);

}  // namespace kiln::svg
