#pragma once

#include "ops/volume/fft/fft_kernel.hpp"
#include "ops/volume/kernel.hpp"

#include <kiln/engine/op.hpp>

#include <variant>
#include <vector>

namespace kiln::volume {

/// Convolves any number of images with one kernel, by the quickest method for it. An outer product takes one pass for
/// each axis. A pass is a direct sum if it has few weights, and else goes by FFT, for which they are transformed once.
///
/// Like a Wire, it is valid only while its graph is being planned.
class Convolver {
public:
  /// Every image will have these bounds, and be extended by this edge rule.
  Convolver(Expansion& node, const Kernel& kernel, const Region& bounds, Edge edge, Purpose purpose = Purpose::filter);

  /// Adds the steps that convolve an image, which they read in this format.
  Wire convolve(Expansion& node, Wire image, const Format& format) const;

private:
  struct DirectSum {
    Kernel kernel;
    Region bounds;
  };

  std::vector<std::variant<DirectSum, FftKernel>> passes_;
  Edge edge_;
};

}  // namespace kiln::volume
