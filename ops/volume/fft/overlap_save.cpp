#include "ops/volume/fft/overlap_save.hpp"

#include "ops/volume/fft/layers.hpp"
#include "ops/volume/fft/stack.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::volume::fft {
namespace {

/// The same memory, for a region that lies inside.
template <class Float>
BasicFloats<Float> part_of(const BasicFloats<Float>& all, const Region& part) {
  return {all.at(part.x, part.y, part.z), part, all.channels, all.row_stride, all.slice_stride};
}

template <class Float>
BasicFloats<Float> slice_of(const BasicFloats<Float>& all, std::int64_t index) {
  const Region& region = all.region;
  return part_of(all, {region.x, region.y, region.z + index, region.width, region.height, 1});
}

ConstFloats read_only(const Floats& floats) {
  return {floats.data, floats.region, floats.channels, floats.row_stride, floats.slice_stride};
}

Floats scratch_channel(Job& job, const Region& region) {
  return {job.scratch(region.pixels()).data(), region, 1, region.width, region.width * region.height};
}

/// Copies one channel between images of the same region.
void copy_channel(const ConstFloats& from, int from_channel, const Floats& to, int to_channel) {
  for (std::int64_t z = to.region.z; z < to.region.back(); ++z) {
    for (std::int64_t y = to.region.y; y < to.region.bottom(); ++y) {
      const float* in = from.row(y, z) + from_channel;
      float* out = to.row(y, z) + to_channel;
      for (std::int64_t x = 0; x < to.region.width; ++x) out[x * to.channels] = in[x * from.channels];
    }
  }
}

/// Convolves the windows of one channel of one block, and writes the part of the block that `out` covers.
void convolve_block(const Filter& filter, const ConstFloats& spectra, const ConstFloats& windows, const Floats& out,
                    const Stack& stack, Simd simd) {
  const auto slices = static_cast<int>(windows.region.depth), results = static_cast<int>(out.region.depth);
  std::vector<Survey> surveys(slices);
  const auto put = [&](Layer layer, int z) {
    throw_if_cancelled();
    split(layer, filter, surveys[z], slice_of(windows, z), stack.window(), simd);
    stack.put(z);
  };
  // The ordinary layer is nearly always the only one, so it is transformed while its window is still in the cache.
  for (int z = 0; z < slices; ++z) {
    surveys[z] = survey_of(slice_of(windows, z), filter.most_bright_for_each_dim, simd);
    put(Layer::ordinary, z);
  }
  std::vector<Finish> finishes(results);
  for (int z = 0; z < results; ++z) finishes[z] = finish_of(filter, std::span{surveys}.subspan(z, filter.depth()));

  // The first rows and columns of a convolved window have wrapped round. The block follows them.
  const Kernel::Size& kernel = filter.blocks.kernel;
  const Region block = filter.blocks.covering(out.region);
  const Region kept{out.region.x - block.x + kernel[0] - 1, out.region.y - block.y + kernel[1] - 1, 0, out.region.width,
                    out.region.height};

  bool is_first = true;
  for (const Layer layer : all_layers) {
    if (std::ranges::none_of(surveys, [&](const Survey& survey) { return survey.has(layer); })) continue;
    if (layer != Layer::ordinary || !is_first) {
      for (int z = 0; z < slices; ++z) put(layer, z);
    }
    Region half = spectra.region;
    half.z = is_count(layer) ? filter.depth() : 0;
    half.depth = filter.depth();
    stack.convolve(part_of(spectra, half));
    for (int z = 0; z < results; ++z) {
      stack.take(z, {kept.x, kept.width});
      merge(layer, is_first, filter, finishes[z], read_only(part_of(stack.window(), kept)), slice_of(out, z), simd);
    }
    is_first = false;
  }
}

/// The operations for each sample of a block that has some slices.
double work_of(const Blocks& blocks, std::int64_t slices) {
  // What a sample of a window costs on its way to the frequency domain or back, and for each slice of the kernel. These
  // include the time that it waits for memory, and suit both a CPU and a GPU to within a factor of two.
  constexpr double transform_operations = 45, slice_operations = 1.25;
  const int depth = blocks.kernel[2];
  const double transforms = 1 + static_cast<double>(slices + depth - 1) / static_cast<double>(slices);
  const Region block =
      intersection(blocks.bounds, blocks.covering({blocks.bounds.x, blocks.bounds.y, blocks.bounds.z, 1, 1, 1}));
  return (transforms * transform_operations + depth * slice_operations) * blocks.window_samples() /
         static_cast<double>(block.pixels());
}

}  // namespace

AreaLayout OverlapSave::layout() const {
  const Blocks& blocks = filter_->blocks;
  const int depth = filter_->depth(), channels = input_.format.channels();
  // A job transforms the slices around its own too, so it should have many more than the kernel has.
  const std::int64_t slices = std::min<std::int64_t>(std::bit_ceil(2U * depth - 1), blocks.bounds.depth);
  const double overlap = static_cast<double>(blocks.window_samples()) / blocks.block_width() / blocks.block_height();

  // A device holds the windows of all blocks and channels, and their results. One more byte covers the surveys.
  const auto device_bytes = static_cast<std::size_t>(std::ceil((overlap + 1) * sizeof(float) + 1)) * channels;
  // The CPU holds a stack of one channel, and that channel's windows and results if there are several. It holds one
  // more window, which counts beside a stack of one.
  const std::size_t host_floats = (channels > 1 ? 3 : 1) + (depth > 1 ? 0 : 1);
  return {.inputs = {input_, {spectrum_, spectrum_.format()}},
          .outputs = {{blocks.bounds, input_.format, input_.wire.metadata()}},
          .volumetric = true,
          .work = work_of(blocks, slices),
          .device_scratch_bytes = device_bytes,
          .block = {blocks.block_width(), blocks.block_height(), slices},
          .host_scratch_bytes = host_floats * sizeof(float) + 1};
}

Region OverlapSave::needs(std::size_t input, const Region& output) const {
  return input == 0 ? filter_->blocks.windows_of(output) : spectrum_.bounds();
}

void OverlapSave::process(Job& job) const {
  // The engine gives a job no more than one block.
  const ConstFloats &in = job.input(0), &spectra = job.input(1);
  const Floats& out = job.output();
  const auto slices = static_cast<int>(in.region.depth);
  const Stack stack{filter_->blocks, slices, job.simd(), job.scratch(Stack::floats_for(filter_->blocks, slices))};
  if (in.channels == 1) return convolve_block(*filter_, spectra, in, out, stack, job.simd());

  const Floats windows = scratch_channel(job, in.region), results = scratch_channel(job, out.region);
  for (int channel = 0; channel < in.channels; ++channel) {
    copy_channel(in, channel, windows, 0);
    convolve_block(*filter_, spectra, read_only(windows), results, stack, job.simd());
    copy_channel(read_only(results), 0, out, channel);
  }
}

}  // namespace kiln::volume::fft
