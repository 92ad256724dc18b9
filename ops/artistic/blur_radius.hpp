#pragma once

#include <kiln/engine/op.hpp>

#include <cmath>

namespace kiln::artistic {

/// The standard deviation of the Gaussian that has fallen to 1/255 of its peak one pixel beyond a radius.
inline double std_dev_for_radius(double radius) { return (radius + 1) / std::sqrt(2 * std::log(255.0)); }

/// Blurs each slice with that Gaussian.
inline Wire add_blur_of_radius(Expansion& node, const Wire& image, double radius, const char* edge = "clamp") {
  return node.add("gaussian-blur", {image},
                  {{"std-dev", std_dev_for_radius(radius)}, {"std-dev-z", 0}, {"abyss-policy", edge}});
}

}  // namespace kiln::artistic
