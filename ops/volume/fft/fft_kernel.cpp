#include "ops/volume/fft/fft_kernel.hpp"

#include "ops/volume/fft/overlap_save.hpp"
#include "ops/volume/fft/spectrum.hpp"

namespace kiln::volume {

bool FftKernel::suits(const Kernel& kernel) {
  // The direct sum takes as long for this many weights as the transforms do, and as each slice of the kernel adds.
  constexpr std::int64_t weights_for_transforms = 400, weights_for_slice = 4;
  // Beyond this, the scale of the weights would not fit in a float.
  constexpr double most_magnitude = 0x1p120;
  const WeightTotals& totals = kernel.totals();
  return totals.non_zero > weights_for_transforms + weights_for_slice * kernel.size()[2] &&
         fft::Blocks::can_hold(kernel.size()) && totals.magnitude <= most_magnitude &&
         totals.magnitude >= 1 / most_magnitude;
}

FftKernel::FftKernel(Expansion& node, const Kernel& kernel, const Region& bounds, Purpose purpose)
    : filter_(std::make_shared<const fft::Filter>(kernel, bounds, purpose)),
      spectrum_(node.add_area<fft::Spectrum>(filter_)) {}

Wire FftKernel::convolve(Expansion& node, const Reading& input) const {
  return node.add_area<fft::OverlapSave>(input, spectrum_, filter_);
}

}  // namespace kiln::volume
