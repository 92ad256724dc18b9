#include "ops/effect/silhouette.hpp"

#include "ops/colour/models.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>

namespace kiln::effect {
namespace {

struct Silhouette {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {in.a, in.a, in.a, 1};
  }
};

struct Paint {
  template <class F>
  static Rgba<F> pixel(Rgba<F> silhouette, Rgba<F> colour, F opacity) {
    return {colour.r, colour.g, colour.b, colour.a * clamp(silhouette.r * opacity, 0, 1)};
  }
};

}  // namespace

Wire silhouette_of(Expansion& node, const Wire& picture) {
  const Reading reading = working_reading(picture, Light::linear, Alpha::premultiplied, Edge::none);
  return node.add_point(formula_of<Silhouette>(), {{reading}, {.colours = 1, .light = Light::data}});
}

Wire grown(Expansion& node, const Wire& silhouette, double radius, std::string_view shape) {
  if (std::abs(radius) < 1) return silhouette;
  // A negative radius counts the percentile from the other end.
  const Wire result = node.add(
      "median-blur", {silhouette},
      {{"neighborhood", shape}, {"radius", std::trunc(radius)}, {"percentile", 100}, {"abyss-policy", "none"}});
  return radius > 0 ? result : node.add_copy(result, result.format(), silhouette.bounds());
}

Wire softened_and_moved(Expansion& node, const Wire& silhouette, double std_dev, double x, double y) {
  const Wire soft =
      node.add("gaussian-blur", {silhouette},
               {{"std-dev", std_dev}, {"std-dev-z", 0}, {"abyss-policy", "none"}, {"clip-extent", false}});
  // It moves within the picture, which stays where it is in the world.
  return node.add("translate", {soft}, {{"x", x}, {"y", y}}).with_metadata(soft.metadata());
}

Wire painted(Expansion& node, const Wire& silhouette, const Colour& colour, double opacity, const Wire& model) {
  const Format format =
      colour::coloured_if(!colour.is_grey(), working_reading(model, Light::linear, Alpha::straight, Edge::none).format);
  const PointLayout layout{
      {{silhouette, silhouette.format()}}, format, constants_of(colour_constant(colour, format), opacity)};
  return node.add_point(formula_of<Paint>(), layout).with_metadata(model.metadata());
}

}  // namespace kiln::effect
