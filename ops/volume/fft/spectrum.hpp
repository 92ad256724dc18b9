#pragma once

#include "ops/volume/fft/filter.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>

namespace kiln::volume::fft {

/// Transforms a kernel into the image that `Filter::spectrum_bounds` describes. As a step of its own, it runs once for
/// all the convolutions that read it, on their device, and counts against the memory budget.
class Spectrum : public AreaOp {
public:
  explicit Spectrum(std::shared_ptr<const Filter> filter) : filter_(std::move(filter)) {}

  AreaLayout layout() const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  std::shared_ptr<const Filter> filter_;
};

}  // namespace kiln::volume::fft
