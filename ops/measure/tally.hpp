#pragma once

#include "ops/measure/label_rows.hpp"
#include "ops/measure/label_samples.hpp"

#include <kiln/engine/area_op.hpp>

// Finds the moments of the labels in one job. Its first input is the labels, and any second is the intensities.

namespace kiln::measure {

/// What all the jobs of one image have in common.
struct Tally {
  /// The image's bounds, from whose corner coordinates count.
  Region bounds;
  LabelSamples samples = LabelSamples::floats;
  /// Those of the intensities, or 0.
  std::size_t channels = 0;
};

LabelRows tally_on_cpu(const Tally& tally, Job& job);

/// Merges what it finds into `rows`.
void tally_on_device(const Tally& tally, ClJob& job, LabelRows& rows);

/// What `tally_on_device` takes from `ClJob::scratch`, for each voxel.
std::size_t device_scratch_bytes(const Tally& tally);

}  // namespace kiln::measure
