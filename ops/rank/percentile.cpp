#include "ops/rank/percentile.hpp"

#include "ops/rank/keys.hpp"

namespace kiln::rank {

Percentile::Percentile(Reading input, const Neighbourhood& window, const Selection& selection, const Region& bounds)
    : input_(std::move(input)),
      window_(window),
      selection_(selection),
      bounds_(bounds),
      histogram_(window, selection, input_.format) {
  if (NetworkFilter::takes(window, selection)) network_.emplace(window, selection, input_.format);
}

AreaLayout Percentile::layout() const {
  return {.inputs = {input_},
          .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
          .volumetric = window_.size()[2] > 1,
          .work = network_ ? network_->work() : histogram_.work(),
          .device_scratch_bytes = histogram_.device_scratch_bytes(),
          .block = network_ ? decltype(AreaLayout::block){} : histogram_.block(),
          .host_scratch_bytes = network_ ? 0 : histogram_.host_scratch_bytes()};
}

void Percentile::process(Job& job) const {
  network_ ? network_->process(job) : histogram_.process(job);
  if (selection_.rounds_result) round_result(job.output());
}

void Percentile::launch_unless(ClJob& job, ClBuffer skip) const {
  launches_network(job) ? network_->launch_unless(job, skip) : histogram_.launch_unless(job, skip);
}

void Percentile::round_result(const Floats& out) const {
  for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      float* value = out.row(y, z);
      for (std::int64_t x = 0; x < out.region.width; ++x) {
        for (int channel = 0; channel < out.channels; ++channel, ++value) {
          const bool is_kept = channel < input_.format.colours && is_highlight(*value);
          if (!is_kept) *value = static_cast<float>(level_of(*value, 255)) / 255;
        }
      }
    }
  }
}

}  // namespace kiln::rank
