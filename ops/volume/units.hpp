#pragma once

#include <kiln/engine/op.hpp>

#include <array>
#include <cmath>
#include <string>
#include <string_view>

namespace kiln::volume {

/// Declares the parameter `units`, which says whether an op's lengths count pixels or follow the input's spacing.
constexpr Param units_param(std::string_view doc) {
  return {.name = "units", .type = ParamType::choice, .initial = "pixels", .choices = "pixels physical", .doc = doc};
}

/// The distance between neighbouring voxels of a node's input along x, y and z, in the node's `units`. Each is
/// positive. Pass `across_slices` if the op works along z. Otherwise that step is 1, and need not be known.
///
/// Throws Error if the units are physical and the input lacks the spacing. A resolution does not stand in for one,
/// since it says how large a picture is printed and not how large its subject is.
inline std::array<double, 3> voxel_steps(const Expansion& node, bool across_slices) {
  std::array<double, 3> steps{1, 1, 1};
  if (node.params().text("units") == "pixels") return steps;
  const auto missing = [](const std::string& what) {
    return Error("units=physical needs " + what + ", and the input has none: give `load` a spacing");
  };
  const Metadata& metadata = node.input().metadata();
  if (!metadata.spacing) throw missing("the size of a voxel");
  if (across_slices && (metadata.paged || metadata.layered)) throw missing("the distance between slices");
  for (std::size_t axis = 0; axis < (across_slices ? 3 : 2); ++axis) {
    steps.at(axis) = std::abs(metadata.spacing->at(axis));
    if (!std::isnormal(steps.at(axis))) throw missing(std::string{"a finite size of a voxel along "} + "xyz"[axis]);
  }
  return steps;
}

}  // namespace kiln::volume
