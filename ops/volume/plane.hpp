#pragma once

#include "ops/volume/axis.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::volume {

/// Turns a volume that is one voxel thick along `axis` into a picture. The other two axes become x and y, in their
/// order and with their coordinates, and every voxel keeps its place in the world.
Wire as_picture(Expansion& node, const Wire& plane, Axis axis);

}  // namespace kiln::volume
