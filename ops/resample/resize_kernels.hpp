#pragma once

// The launches of kernels/resize.cl. The weights count both inputs and outputs from the corner of the result's bounds.

#include "ops/resample/axis_weights.hpp"

#include <kiln/engine/cl_job.hpp>
#include <kiln/engine/image_info.hpp>

namespace kiln::resample {

/// The room that a kernel takes for a pixel of floats with this format's channels.
std::int64_t device_pixel_bytes(const Format& format);

/// Filters the columns and then the rows, leaving out an axis that is null. With both, it takes scratch memory for the
/// job's rows and the columns of `needed`.
void launch_filters(ClJob& job, const AxisWeights* across, const AxisWeights* down, const Region& needed,
                    const ImageInfo& result);

void launch_nearest(ClJob& job, const AxisWeights& across, const AxisWeights& down, const Region& bounds);

}  // namespace kiln::resample
