#pragma once

// Feeds the arguments of a stencil or remap formula, as planes on the CPU and as text for OpenCL. A formula sees every
// pixel as red, green, blue and alpha, whatever channels its image has.

#include "engine/pixels/samples.hpp"

#include <kiln/engine/op.hpp>

#include <array>
#include <string>
#include <vector>

namespace kiln {

/// In floats. A formula computes whole vectors, so it may run this far past the end of a plane.
inline constexpr std::size_t widest_vector = 16;

/// For each stored channel, the component of an Rgba that holds it.
std::vector<std::size_t> stored_components(const Format& format);

/// A plane of floats for each component of an Rgba, in a job's scratch memory. Those of grey share one plane.
class RgbaPlanes {
public:
  /// Each plane has `floats`, and room for a vector to run past them. A component that the format lacks holds 0, or 1
  /// for alpha.
  RgbaPlanes(const Format& format, std::size_t floats, Job& job);

  float* operator[](std::size_t component) const { return planes_.at(component); }

  /// Copies interleaved pixels into the planes, at an offset.
  void fill(std::ptrdiff_t offset, const float* pixels, std::size_t count) const;

private:
  SampleLoops loops_;
  std::array<float*, 4> planes_{}, stored_{};
  int channels_;
};

/// Planes that hold the positions of a run of pixels in one row.
class PositionPlanes {
public:
  PositionPlanes(std::size_t longest_run, Job& job);

  float* operator[](std::size_t axis) const { return planes_.at(axis); }
  /// `shift` is added to x and y.
  void fill(const Region& run, const std::array<float, 2>& shift = {}) const;

private:
  std::array<float*, 3> planes_{};
};

/// Floats for one plane, with room for a vector to run past them. That room holds zeros.
float* plane_of(std::size_t floats, Job& job);

/// Defines `float4 rgbaN(pixelN)` for input N.
std::string rgba_function(std::size_t input, const Format& format);

/// A further input, made to meet a volume voxel by voxel as it does in a point op. A picture repeats along z, and a
/// volume on another grid is an error.
Reading aligned_with(Expansion& node, const Reading& first, Reading other);

}  // namespace kiln
