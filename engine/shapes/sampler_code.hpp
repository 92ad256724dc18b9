#pragma once

// The samplers of sampling.hpp, compiled for each SIMD level and traced for OpenCL.

#include "engine/shapes/sampling.hpp"

#include <string>

namespace kiln {

/// A run of pixels to sample on the CPU.
struct SampleRun {
  Sampling how;
  /// Its region is counted like the places. It holds all that they reach, and one more column.
  ConstFloats image;
  /// The floats of a SamplingLimits.
  const float* limits;
  /// Planes with x, y and z of each place. An average also needs x and y for the points half a pixel to the right,
  /// left, bottom and top of the output pixel.
  std::array<float*, 3> at;
  std::array<std::array<float*, 3>, 4> sides;
  /// A plane for each channel.
  std::array<float*, 4> results;
  std::size_t count;
};

void sample_run(const SampleRun& run, Simd simd);

/// The body of the function `sample` in kernels/remap.cl.
const std::string& sampler_source(const Sampling& how);

}  // namespace kiln
