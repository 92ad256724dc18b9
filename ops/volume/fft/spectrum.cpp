#include "ops/volume/fft/spectrum.hpp"

#include "kernels/fft.hpp"
#include "kernels/fft_spectrum.hpp"
#include "ops/volume/fft/program.hpp"
#include "ops/volume/fft/stack.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <string>
#include <utility>

namespace kiln::volume::fft {

AreaLayout Spectrum::layout() const {
  constexpr double operations_per_sample = 50;
  // One tile holds it all, so that each job of a convolution reads it in place.
  return {.outputs = {{filter_->spectrum_bounds(), {.colours = 1, .light = Light::data}}},
          .work = operations_per_sample,
          .device_scratch_bytes = sizeof(float),
          .uncut = {true, true, true}};
}

void Spectrum::process(Job& job) const {
  const Filter& filter = *filter_;
  const auto [width, height, depth] = filter.blocks.kernel;
  const Floats& out = job.output();
  parallel_for(out.region.depth, [&, width = width, height = height, depth = depth](std::size_t slice) {
    // The window starts as zeros, which pad the weights.
    std::vector<float> memory(Stack::floats_for(filter.blocks, 1));
    const Stack stack{filter.blocks, 1, job.simd(), memory};
    const bool is_support = std::cmp_greater_equal(slice, depth);
    const float* weights = &filter.weights[slice % depth * width * height];
    for (int y = 0; y < height; ++y, weights += width) {
      std::transform(weights, weights + width, stack.window().row(y),
                     [&](float weight) { return is_support && weight != 0 ? filter.support_scale : weight; });
    }
    stack.put(0);
    Floats spectrum = out;
    spectrum.data = out.row(0, static_cast<std::int64_t>(slice));
    stack.write_spectrum(spectrum);
  });
}

void Spectrum::cl_process(ClJob& job) const {
  static const std::string source = std::string{kernels::fft}.append(kernels::fft_spectrum);
  const Filter& filter = *filter_;
  const Blocks& blocks = filter.blocks;
  const Program program{job, source, blocks, {"spectrum_columns", "spectrum_rows"}};
  const std::int64_t slices = job.region().depth, strips = divide_up(blocks.kernel[0], program.columns_per_group());
  const ClBuffer rotations = job.table(std::as_bytes(std::span{filter.rotations}));
  const ClBuffer columns = job.scratch(job.region().pixels() * sizeof(float));
  const std::array<int, 4> size{blocks.kernel[0], blocks.kernel[1], blocks.kernel[2]};
  job.launch(program.groups("spectrum_columns", strips, slices),
             {job.table(std::as_bytes(std::span{filter.weights})), size, filter.support_scale, rotations, columns});
  job.launch(program.groups("spectrum_rows", program.row_strips(), slices), {columns, size, rotations});
}

}  // namespace kiln::volume::fft
