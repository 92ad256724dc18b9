#pragma once

// A flood from markers, computed without a priority queue, so that every step is parallel and no order matters.
//
// 1. A voxel's *level* is the height of the water when the flood reaches it: the least, over all paths from a marker,
//    of the highest point on the path. To find it, each voxel drains to its lowest neighbour. Those that reach a marker
//    form the *sea*, and have their own height as their level. The others form *lakes*. Each lake is then filled to its
//    lowest *pass*, and joins what lies beyond, until only the sea is left. These are the rounds of Boruvka's method,
//    and each at least halves the number of lakes.
// 2. A *plateau* is a connected set of voxels of one level, such as a filled lake. Water enters it at its markers, and
//    at its voxels that have a lower neighbour. A breadth-first search counts each voxel's *steps* from those inlets.
// 3. A flood reaches voxels in the order of level and then steps, and gives each the label of the neighbour that it
//    reached first. So each voxel points to that neighbour, and the pointers lead to its marker.
//
// flood_cpu.cpp and kernels/watershed.cl take the same steps, with the same names.

#include "ops/watershed/cells.hpp"
#include "ops/watershed/markers.hpp"

namespace kiln::watershed {

/// Labels each voxel with the marker whose water reaches it first, or with 0 if none does. Water never enters a voxel
/// whose height is NaN.
class Flood : public AreaOp {
public:
  /// `heights` is read as one channel. `labels` describes the result.
  Flood(Reading heights, Markers markers, ImageInfo labels, int connectivity);

  AreaLayout layout() const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading heights_;
  Markers markers_;
  ImageInfo labels_;
  Cells cells_;
};

}  // namespace kiln::watershed
