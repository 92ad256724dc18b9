#pragma once

#include <cstdint>

namespace kiln::label {

/// What makes a component, and which components are kept. It is also a kernel's argument: see kernels/components.cl.
struct Rule {
  enum class Weight : std::int32_t { voxels, voxels_on_border };

  /// Two voxels touch if they are one step apart along at most this many axes.
  std::int32_t connectivity = 1;
  /// What a component's weight counts.
  Weight weight = Weight::voxels;
  /// A component is kept if it weighs this much, which is at least 1. Weights beyond it need not be counted exactly.
  std::uint32_t least_weight = 1;
  /// The size of the whole image. A picture has no border along z.
  std::int32_t width = 0, height = 0, depth = 0;
};

/// What becomes of a voxel.
enum class Painting : std::int32_t {
  /// The number of its component among those that are kept, from 1, and otherwise 0. It is stored as u32.
  labels,
  /// 0 in a component that is kept, and 1 anywhere else. It is stored as f32.
  all_but_kept
};

}  // namespace kiln::label
