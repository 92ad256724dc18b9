#pragma once

#include "ops/volume/fft/purpose.hpp"
#include "ops/volume/kernel.hpp"

#include <kiln/engine/op.hpp>

#include <memory>

namespace kiln::volume {

namespace fft {
struct Filter;
}

/// A kernel that is transformed once, and then convolves any number of images by FFT:
///
///     const FftKernel blur{node, kernel, image.bounds()};
///     for (int i = 0; i < times; ++i) image = blur.convolve(node, {image, format, Edge::mirror});
///
/// Like a Wire, it is valid only while its graph is being planned.
class FftKernel {
public:
  /// Whether the kernel can be transformed, and that takes less time than the direct sum. The answer depends on nothing
  /// else, so that every device and tiling uses the same method.
  static bool suits(const Kernel& kernel);

  /// Adds the step that transforms a kernel, which must suit. Every result will have these bounds.
  FftKernel(Expansion& node, const Kernel& kernel, const Region& bounds, Purpose purpose = Purpose::filter);

  /// Adds a step that computes the same as a Convolution.
  Wire convolve(Expansion& node, const Reading& input) const;

private:
  std::shared_ptr<const fft::Filter> filter_;
  Wire spectrum_;
};

}  // namespace kiln::volume
