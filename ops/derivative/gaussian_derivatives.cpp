#include "ops/derivative/passes.hpp"
#include "ops/derivative/scale.hpp"
#include "ops/volume/input_alpha.hpp"
#include "ops/volume/units.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::derivative {
namespace {

/// A narrower Gaussian has too few samples. Its first derivative comes out too small, and its second responds to flat
/// areas too.
void warn_if_too_narrow(const Expansion& node, const Scale& scale) {
  constexpr double narrowest = 0.6;
  const auto sigmas = std::span{scale.sigmas}.first(scale.dimensions);
  const auto least = std::ranges::min_element(sigmas);
  if (*least >= narrowest) return;
  node.warn()(fmt::format("std-dev comes to {:g} pixels along {}, and derivatives are inaccurate below {}", *least,
                          "xyz"[least - sigmas.begin()], narrowest));
}

/// What `gradient-magnitude` and `laplacian` share, which is all but the order of their derivatives.
template <Order order>
struct GaussianDerivatives {
  static constexpr Param params[]{
      {.name = "std-dev",
       .initial = 1.5,
       .min = 0,
       .unit = "pixels",
       .example = 3,
       .doc = "The standard deviation of the Gaussian along x and y, and along z too in a volume of data."},
      volume::units_param("With physical, std-dev and the derivatives are in the unit of the input's spacing.")};

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    const Scale scale{node, "std-dev", node.params().number("std-dev")};
    warn_if_too_narrow(node, scale);
    const auto along = [&](std::size_t axis) {
      return AxisFilters{scale.sigmas.at(axis), scale.steps.at(axis), order};
    };

    const Format format = input.format().working(Light::linear, Alpha::premultiplied);
    std::vector<Reading> planes{{input, format, Edge::clamp}};
    // The pass along z goes first, so that the slices which wait for it are still in the input's narrow type.
    if (scale.dimensions == 3) {
      const std::vector<Wire> filtered = node.add_area_outputs<DepthPass>(planes.front(), along(2), order);
      planes = {{filtered[0], format, Edge::clamp}, {filtered[1], format, Edge::clamp}};
    }
    return volume::with_input_alpha(node, node.add_area<PlanePass>(planes, along(0), along(1), order));
  }
};

struct GradientMagnitude : GaussianDerivatives<Order::first> {
  static constexpr OpInfo info{.name = "gradient-magnitude",
                               .summary = "Shows edges: the steepness of the image after a Gaussian blur."};
};

struct Laplacian : GaussianDerivatives<Order::second> {
  static constexpr OpInfo info{
      .name = "laplacian",
      .summary = "Adds up the second derivatives after a Gaussian blur. Bright spots come out negative."};
};

const RegisterOp<GradientMagnitude> gradient_magnitude;
const RegisterOp<Laplacian> laplacian;

}  // namespace
}  // namespace kiln::derivative
