#pragma once

#include "ops/volume/fft/filter.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>

namespace kiln::volume::fft {

/// Convolves an image with the result of a Spectrum. Each slice of a window is transformed along x and y. Along z the
/// kernel is applied to those spectra as a direct sum, so a job may have any slices, and few if memory is short.
///
/// A result depends on the whole of its window in the slices that the kernel reaches, and on nothing else. So it is the
/// same in any job.
class OverlapSave : public AreaOp {
public:
  OverlapSave(Reading input, Wire spectrum, std::shared_ptr<const Filter> filter)
      : input_(std::move(input)), spectrum_(std::move(spectrum)), filter_(std::move(filter)) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading input_;
  Wire spectrum_;
  std::shared_ptr<const Filter> filter_;
};

}  // namespace kiln::volume::fft
