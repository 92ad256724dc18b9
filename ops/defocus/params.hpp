#pragma once

// What the blurs that follow a mask have in common.

#include "ops/arithmetic/operands.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::defocus {

inline constexpr double largest_radius = 1500;

// clang-format off
inline constexpr NamedInput masked_inputs[]{
    {.name = "input", .doc = "The picture to blur."},
    {.name = "aux", .optional = true, .doc = "A mask that scales the radius, from sharp at black to all of it at white."}};

inline constexpr Param linear_mask_param{
    .name = "linear-mask", .type = ParamType::boolean, .initial = false,
    .doc = "Takes the mask's luminance in linear light, rather than encoded."};
inline constexpr Param high_quality_param{
    .name = "high-quality", .type = ParamType::boolean, .initial = false,
    .doc = "Blends between 16 Gaussians, rather than as few as the radius needs."};
inline constexpr Param highlight_factor_param{
    .name = "highlight-factor", .initial = 0, .min = 0, .max = 1, .example = 0.4,
    .doc = "How much more highlights weigh in a lens blur, up to 1024 times at 1. They then show as bright discs."};
inline constexpr Param highlight_low_param{
    .name = "highlight-threshold-low", .initial = 0, .example = 0.3,
    .doc = "The linear luminance at which that weight starts to rise."};
inline constexpr Param highlight_high_param{
    .name = "highlight-threshold-high", .initial = 1, .example = 0.8, .doc = "The one at which it is greatest."};
// clang-format on

/// The luminance of a mask, in the light that the node's `linear-mask` asks for. Data gives its own values.
inline Reading mask_reading(Expansion& node, const Wire& mask) {
  if (mask.format().is_data() && mask.format().colours > 1) throw Error("a mask of data must have one channel");
  Format grey =
      mask.format().working(node.params().boolean("linear-mask") ? Light::linear : Light::encoded, Alpha::none);
  grey.colours = 1;
  grey.alpha = Alpha::none;
  return {arithmetic::as_mask(node, mask), grey};
}

}  // namespace kiln::defocus
