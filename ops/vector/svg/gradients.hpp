#pragma once

#include "ops/vector/path/path.hpp"
#include "ops/vector/raster/gradient.hpp"
#include "ops/vector/svg/document.hpp"
#include "ops/vector/svg/values.hpp"

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace kiln::svg {

/// Reads the `linearGradient` and `radialGradient` elements of a document, each once however often it is used.
class Gradients {
public:
  /// Gives the `stop-color` of a `stop` element, with its `stop-opacity` in the alpha.
  using StopColour = std::function<Colour(Element stop)>;

  Gradients(const Document& document, StopColour stop_colour);
  ~Gradients();

  bool is_gradient(Element element) const;

  /// What a gradient element paints on the fill or the stroke of a path, in the path's own units.
  /// It is null if the gradient cannot be applied, as to a bounding box without area. The fallback colour then counts.
  /// Throws Error, with a reason but no line, for a gradient that only a complete SVG renderer can paint.
  std::shared_ptr<const contour::Gradient> for_path(Element gradient, const contour::Path& path,
                                                    const Measures& measures);

private:
  struct Definition;

  bool is_radial(Element gradient) const;
  const Definition& definition_of(Element gradient, int depth);
  std::vector<contour::Stop> stops_of(Element gradient) const;

  const Document& document_;
  StopColour stop_colour_;
  std::map<Element, std::unique_ptr<const Definition>> definitions_;
};

}  // namespace kiln::svg
