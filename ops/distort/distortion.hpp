#pragma once

// What the distortions share.

#include <kiln/engine/remap_op.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::distort {

/// In radians.
inline constexpr float full_turn = 2 * std::numbers::pi_v<float>;

/// A remap gives a clear pixel where a coordinate of its source is this.
inline constexpr float nowhere = std::numeric_limits<float>::quiet_NaN();

constexpr Param sampler_param(const char* initial) {
  return {.name = "sampler-type",
          .type = ParamType::choice,
          .initial = initial,
          .choices = sampler_choices,
          .doc = "How the input is read between its pixels."};
}

constexpr Param abyss_param(const char* initial) {
  return {.name = "abyss-policy",
          .type = ParamType::choice,
          .initial = initial,
          .choices = edge_choices,
          .doc = "What lies outside the input."};
}

/// The node's input, as a sampler mixes it.
inline Reading sampled_input(const Expansion& node, Edge edge) {
  return working_reading(node.input(), Light::linear, Alpha::premultiplied, edge);
}

inline void require_edges(const Expansion& node) {
  if (!node.input().bounds().bounded()) throw Error("its input has no edges, and so no size: crop that first");
}

struct Size {
  double width, height;
};

inline Size input_size(const Expansion& node) {
  require_edges(node);
  const Region& bounds = node.input().bounds();
  return {static_cast<double>(bounds.width), static_cast<double>(bounds.height)};
}

/// The absolute x and y from which a remap of this image counts. That is 0 along an axis without ends.
inline std::array<double, 2> remap_origin(const Region& bounds) {
  const auto along = [](std::int64_t start, std::int64_t end) {
    return start > -Region::limit && end < Region::limit ? static_cast<double>(start) : 0;
  };
  return {along(bounds.x, bounds.right()), along(bounds.y, bounds.bottom())};
}

}  // namespace kiln::distort
