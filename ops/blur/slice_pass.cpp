#include "ops/blur/slice_pass.hpp"

#include "ops/blur/filter_loops.hpp"

namespace kiln {

AreaLayout SlicePass::layout() const {
  return {.inputs = {input_},
          .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
          .volumetric = true,
          .work = static_cast<double>(z_.taps)};
}

Region SlicePass::needs(std::size_t /*input*/, const Region& output) const {
  const auto [x, y, z] = axes_of(output);
  return region_of({x, y, z_.needs(z)});
}

void SlicePass::process(Job& job) const {
  const FilterLoops loops = filter_loops(job.simd());
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  Prefetcher prefetcher{z_.down};
  TapRows rows{};
  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    for (std::int64_t z = out.region.z; z < out.region.back();) {
      const int outputs = outputs_at_once(z_, out.region.back() - z), inputs = z_.taps + outputs - 1;
      const std::int64_t first = z_.first_tap(z);
      for (int k = 0; k < inputs; ++k) rows.at(k) = in.row(y, first + k);
      const std::int64_t end_of_next = std::min(z_.first_tap(z + 2 * outputs - 1) + z_.taps, in.region.back());
      for (std::int64_t next = first + inputs; next < end_of_next; ++next) {
        prefetcher.add(std::as_bytes(std::span{in.row(y, next), in.row_floats()}));
      }
      RowGroup to{};
      for (int j = 0; j < outputs; ++j) to.at(j) = out.row(y, z + j);
      if (outputs > 1) {
        loops.sliding_sums(rows.data(), z_.weights.data(), z_.taps, to, out.row_floats(), prefetcher);
      } else {
        loops.weighted_sum(rows.data(), z_.weights_for(z), z_.taps, to[0], out.row_floats(), prefetcher);
      }
      z += outputs;
    }
  }
}

}  // namespace kiln
