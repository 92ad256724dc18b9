#pragma once

#include <kiln/engine/op.hpp>

#include <array>
#include <string_view>

namespace kiln::derivative {

/// A standard deviation in a node's `units`, as it falls on the voxels of the node's input.
struct Scale {
  /// Throws an Error that names `param` if along some axis it comes to nearly nothing, or to over 256 pixels.
  Scale(const Expansion& node, std::string_view param, double std_dev);

  /// It is 3 for a volume of data, and else 2.
  std::size_t dimensions;
  /// The distance between neighbouring voxels along each axis, in the node's units.
  std::array<double, 3> steps;
  /// The standard deviation in pixels along each axis. In two dimensions the last is 0.
  std::array<double, 3> sigmas{};
};

}  // namespace kiln::derivative
