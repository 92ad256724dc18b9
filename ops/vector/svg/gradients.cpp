#include "ops/vector/svg/gradients.hpp"

#include "ops/vector/path/syntax.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace kiln::svg {
namespace {

using Stops = std::shared_ptr<const std::vector<contour::Stop>>;

/// A length that may be a percentage of something not yet known.
struct Coordinate {
  double units = 0, share = 0;

  double within(double whole) const { return units + share * whole; }
};

Coordinate read_coordinate(std::string_view text) {
  const double units = read_length(text, 0, 0);
  if (read_length(text, 0, 1) != units) throw Error("it depends on a font");
  return {units, read_length(text, 1, 0) - units};
}

Coordinate read_radius(std::string_view text) {
  const Coordinate radius = read_coordinate(text);
  if (radius.within(1) < 0) throw Error("it is negative");
  return radius;
}

bool names_bounding_box(std::string_view units) {
  if (units != "objectBoundingBox" && units != "userSpaceOnUse") throw Error("it is unknown");
  return units == "objectBoundingBox";
}

contour::Spread read_spread(std::string_view text) {
  if (text == "reflect") return contour::Spread::reflect;
  if (text == "repeat") return contour::Spread::repeat;
  if (text != "pad") throw Error("it is unknown");
  return contour::Spread::pad;
}

/// Leaves the value as it is if the element lacks the attribute.
template <class Value, class Read>
void read_attribute(Element element, const char* name, const Read& read, Value& value) {
  const std::string_view text = trimmed(element.attribute(name).value());
  try {
    if (!text.empty()) value = read(text);
  } catch (const Error& error) {
    throw Error(fmt::format("a gradient's {}={}: {}", name, in_quotes(text), error.what()));
  }
}

bool links_to_another_file(Element element) {
  return std::any_of(element.attributes_begin(), element.attributes_end(), [](pugi::xml_attribute each) {
    const std::string_view name = each.name(), target = trimmed(each.value());
    return (name == "href" || name.ends_with(":href")) && !target.empty() && !target.starts_with('#');
  });
}

Stops one_stop(const Colour& colour) {
  return std::make_shared<const std::vector<contour::Stop>>(1, contour::Stop{0, colour});
}

}  // namespace

/// The attributes and stops of a gradient, with those that it inherits.
struct Gradients::Definition {
  static constexpr Coordinate half{.share = 0.5};

  /// Null if there are none.
  Stops stops;
  contour::Spread spread = contour::Spread::pad;
  bool fits_bounding_box = true;
  contour::Affine transform;
  Coordinate x1, y1, x2{.share = 1}, y2;
  Coordinate cx = half, cy = half, r = half, fr;
  std::optional<Coordinate> fx, fy;

  /// Overrides what was inherited.
  void read_attributes(Element element, bool is_radial) {
    read_attribute(element, "spreadMethod", read_spread, spread);
    read_attribute(element, "gradientUnits", names_bounding_box, fits_bounding_box);
    read_attribute(element, "gradientTransform", contour::parse_transform, transform);
    if (is_radial) {
      read_attribute(element, "cx", read_coordinate, cx);
      read_attribute(element, "cy", read_coordinate, cy);
      read_attribute(element, "r", read_radius, r);
      read_attribute(element, "fx", read_coordinate, fx);
      read_attribute(element, "fy", read_coordinate, fy);
      read_attribute(element, "fr", read_radius, fr);
    } else {
      read_attribute(element, "x1", read_coordinate, x1);
      read_attribute(element, "y1", read_coordinate, y1);
      read_attribute(element, "x2", read_coordinate, x2);
      read_attribute(element, "y2", read_coordinate, y2);
    }
  }

  // These two give the gradient before its `gradientTransform`.

  contour::Gradient linear(const Measures& measures) const {
    const contour::Point start = point(x1, y1, measures), along = point(x2, y2, measures) - start;
    if (along == contour::Point{}) return {one_stop(stops->back().colour)};
    return {stops, spread, {along.x, along.y, -along.y, along.x, start.x, start.y}};
  }

  contour::Gradient radial(const Measures& measures) const {
    const contour::Point focus = point(fx.value_or(cx), fy.value_or(cy), measures);
    const contour::Point drift = point(cx, cy, measures) - focus;
    const double start_radius = fr.within(measures.diagonal()), end_radius = r.within(measures.diagonal());
    if (end_radius == 0 || stops->size() == 1) return {one_stop(stops->back().colour)};
    if (drift == contour::Point{} && start_radius == end_radius) return unseen();
    const double size = std::max({start_radius, end_radius, length(drift)});
    return {stops,
            spread,
            {size, 0, 0, size, focus.x, focus.y},
            contour::Circles{start_radius / size, {drift.x / size, drift.y / size}, end_radius / size}};
  }

  static contour::Point point(Coordinate x, Coordinate y, const Measures& measures) {
    return {x.within(measures.viewport.x), y.within(measures.viewport.y)};
  }
  static contour::Gradient unseen() { return {one_stop({0, 0, 0, 0})}; }
};

Gradients::Gradients(const Document& document, StopColour stop_colour)
    : document_(document), stop_colour_(std::move(stop_colour)) {}

Gradients::~Gradients() = default;

bool Gradients::is_gradient(Element element) const {
  const std::string_view name = document_.name_of(element);
  return name == "linearGradient" || name == "radialGradient";
}

std::shared_ptr<const contour::Gradient> Gradients::for_path(Element gradient, const contour::Path& path,
                                                             const Measures& measures) {
  const Definition& definition = definition_of(gradient, 0);
  contour::Affine to_path = definition.transform;
  if (definition.fits_bounding_box) {
    const contour::Box box = path.bounds();
    if (!(box.size().x > 0 && box.size().y > 0)) return nullptr;
    to_path = contour::Affine::translation(box.low) * contour::Affine::scaling(box.size()) * to_path;
  }
  if (!definition.stops || definition.transform.determinant() == 0) {
    return std::make_shared<const contour::Gradient>(Definition::unseen());
  }
  const Measures whole = definition.fits_bounding_box ? Measures{.viewport = {1, 1}} : measures;
  contour::Gradient paint = is_radial(gradient) ? definition.radial(whole) : definition.linear(whole);
  paint.transform = to_path * paint.transform;
  return std::make_shared<const contour::Gradient>(std::move(paint));
}

bool Gradients::is_radial(Element gradient) const { return document_.name_of(gradient) == "radialGradient"; }

const Gradients::Definition& Gradients::definition_of(Element gradient, int depth) {
  if (const auto known = definitions_.find(gradient); known != definitions_.end()) return *known->second;
  if (depth > Document::deepest) throw Error("gradients that inherit from each other in a ring or a very long chain");
  if (links_to_another_file(gradient)) throw Error("a gradient that inherits from another file");

  const Element parent = document_.target_of(gradient);
  Definition definition = is_gradient(parent) ? definition_of(parent, depth + 1) : Definition{};
  definition.read_attributes(gradient, is_radial(gradient));
  if (auto stops = stops_of(gradient); !stops.empty()) {
    definition.stops = std::make_shared<const std::vector<contour::Stop>>(std::move(stops));
  }
  return *(definitions_[gradient] = std::make_unique<const Definition>(std::move(definition)));
}

/// An offset that is less than an earlier one counts as equal to that.
std::vector<contour::Stop> Gradients::stops_of(Element gradient) const {
  std::vector<contour::Stop> stops;
  for (const Element child : gradient) {
    if (document_.name_of(child) != "stop") continue;
    float offset = 0;
    read_attribute(child, "offset", read_opacity, offset);
    stops.push_back({stops.empty() ? offset : std::max(offset, stops.back().offset), stop_colour_(child)});
  }
  return stops;
}

}  // namespace kiln::svg
