#include "ops/blur/block_means.hpp"

#include "kernels/block_means.hpp"

#include <kiln/engine/vectorised.hpp>

namespace kiln::blur {
namespace {

/// A long block is summed in parts of this many pixels, which keeps the rounding error small.
constexpr std::int64_t part_length = 64;

}  // namespace

AreaLayout BlockMeans::layout() const {
  const Region bounds = with_interval(input_.wire.bounds(), grid_.axis, grid_.blocks_of(counted_));
  return {.inputs = {input_},
          .outputs = {{bounds, input_.format, input_.wire.metadata()}},
          .work = static_cast<double>(std::min(grid_.size, counted_.length))};
}

Interval BlockMeans::pixels_of(const Interval& blocks) const {
  return Interval::between(std::max(grid_.start_of(blocks.start), counted_.start),
                           std::min(grid_.start_of(blocks.end()), counted_.end()));
}

Region BlockMeans::needs(std::size_t /*input*/, const Region& output) const {
  return with_interval(output, grid_.axis, pixels_of(interval_of(output, grid_.axis)));
}

template <class Width>
void BlockMeans::reduce(Line<const float> in, Line<float> out, const Interval& blocks, Sum<Width> whole,
                        Sum<Width> part) const {
  for (std::int64_t block = blocks.start; block < blocks.end(); ++block) {
    const Interval pixels = pixels_of({block, 1});
    whole.clear();
    for (std::int64_t at = pixels.start; at < pixels.end();) {
      part.clear();
      for (const std::int64_t end = std::min(at + part_length, pixels.end()); at < end; ++at) part.add(in[at]);
      whole.add(part.floats);
    }
    whole.scale(1 / static_cast<float>(pixels.length));
    whole.copy_to(out[block]);
  }
}

void BlockMeans::process(Job& job) const {
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const Interval blocks = interval_of(out.region, grid_.axis);
  if (grid_.axis == Axis::y) {
    const std::size_t width = out.row_floats();
    const Sum<std::size_t> whole{job.scratch(width).data(), width}, part{job.scratch(width).data(), width};
    return vectorised(job.simd(), [&]<class F>() { reduce(Line{in}, Line{out}, blocks, whole, part); });
  }
  with_channels(out.channels, [&]<class Width>(Width width) {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      float whole[Width::value], part[Width::value];
      reduce<Width>({in, y, width}, {out, y, width}, blocks, {whole, width}, {part, width});
    }
  });
}

void BlockMeans::cl_process(ClJob& job) const {
  const Region out = job.region();
  job.launch({.source = kernels::block_means,
              .kernel = "block_means",
              .defines = {{"PART_LENGTH", part_length}},
              .items = {out.width, out.height, out.depth}},
             {static_cast<std::int32_t>(grid_.axis), grid_.origin, grid_.size, counted_.start, counted_.end()});
}

}  // namespace kiln::blur
