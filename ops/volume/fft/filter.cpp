#include "ops/volume/fft/filter.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::volume::fft {
namespace {

/// The power of two that brings a positive number to between a half and one.
float scale_for(double magnitude) { return std::ldexp(1.0f, -1 - std::ilogb(magnitude)); }

/// In noise, a few samples are dim by chance. In a deconvolution, dim gaps open
/// beside every bright spot, and add nothing that counts. Layers are then worth their time only in a mostly dim window.
float most_bright_for(Purpose purpose) { return purpose == Purpose::deconvolution ? 1 : 32; }

}  // namespace

Filter::Filter(const Kernel& kernel, const Region& bounds, Purpose purpose)
    : blocks(kernel.size(), bounds, purpose),
      weight_scale(scale_for(kernel.totals().magnitude)),
      support_scale(scale_for(static_cast<double>(kernel.totals().non_zero))),
      most_bright_for_each_dim(most_bright_for(purpose)) {
  const WeightTotals& all = kernel.totals();
  const auto sum = static_cast<float>(all.sum);
  const auto is_whole = [](double weight) { return weight == std::trunc(weight); };
  totals = {.sum = sum,
            .sum_rest = static_cast<float>(all.sum - sum),
            .non_zero = static_cast<float>(all.non_zero),
            .has_negative = all.negative() > 0 ? 1 : 0,
            .is_whole = std::ranges::all_of(kernel.weights(), is_whole) ? 1 : 0,
            .raises_faint = purpose == Purpose::deconvolution ? 1 : 0};

  weights.resize(kernel.weights().size());
  auto next = weights.begin();
  for (int z = depth() - 1; z >= 0; --z) {
    const auto scaled = [scale = double{weight_scale}](double weight) { return static_cast<float>(weight * scale); };
    next = std::ranges::transform(kernel.slice(z), next, scaled).out;
    const WeightTotals slice{kernel.slice(z)};
    slices.push_back(
        {static_cast<float>(slice.sum), static_cast<float>(slice.magnitude), static_cast<float>(slice.largest)});
  }

  for (const auto* table : {&blocks.rows.twiddles, &blocks.columns.twiddles, &blocks.twist}) {
    rotations.insert(rotations.end(), table->begin(), table->end());
  }
}

Region Filter::spectrum_bounds() const {
  return {.width = std::int64_t{2} * Transform::granule * blocks.rows.length,
          .height = blocks.columns.length / Transform::granule,
          .depth = std::int64_t{2} * depth()};
}

}  // namespace kiln::volume::fft
