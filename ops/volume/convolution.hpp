#pragma once

#include "ops/volume/kernel.hpp"

#include <kiln/engine/area_op.hpp>

#include <vector>

namespace kiln::volume {

/// One pass of a kernel over an image, as a direct sum. Weights of zero are skipped, so they spread no NaN.
///
/// Every device adds a pixel's terms in one order, z slowest and y fastest, and so rounds them alike. That matters
/// where large values cancel, as in the gradient of a CT scan.
class Convolution : public AreaOp {
public:
  Convolution(Reading input, const Kernel& kernel, const Region& bounds);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  /// Does nothing, and returns false, unless the kernel is that cube and the tuned kernel for it suits.
  template <int Side>
  bool launch_cube(ClJob& job) const;
  ClLaunch blocked_launch(const Region& region) const;

  Reading input_;
  Region bounds_;
  Kernel::Size size_;
  /// The weights along y are taken `run_` at a time, and padded with zeros to `column_`, a whole number of runs.
  int run_, column_;
  /// Flipped, and indexed by [z][x][y].
  std::vector<float> weights_;
  std::size_t non_zero_ = 0;
};

}  // namespace kiln::volume
