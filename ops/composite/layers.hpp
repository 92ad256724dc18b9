#pragma once

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

// What the ops share that put aux, the source, on the input, the backdrop.

namespace kiln::composite {

constexpr OpInfo layer_op(std::string_view name, std::string_view summary) {
  return {.name = name, .summary = summary, .input = Pad::optional, .aux = Pad::optional};
}

constexpr OpInfo with_jumps(OpInfo info) {
  info.discontinuous = true;
  return info;
}

inline constexpr Param srgb_param{
    .name = "srgb", .type = ParamType::boolean, .initial = false, .doc = "Mixes encoded values, not linear light."};

/// Reads the input and aux in one format, which has alpha and as many colours as either. The result has it too.
/// An image that is not connected is transparent. Throws Error if neither is, or if one is data.
PointLayout layers_of(Expansion& node, Light light, Alpha alpha);

/// The same, premultiplied, in the light that `srgb_param` picks.
PointLayout premultiplied_layers(Expansion& node);

/// For an op that leaves opaque what is opaque in the backdrop: drops the result's alpha if that is all of it.
void drop_needless_alpha(PointLayout& layers);

}  // namespace kiln::composite
