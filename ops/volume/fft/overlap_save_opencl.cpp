#include "kernels/fft.hpp"
#include "kernels/fft_convolve.hpp"
#include "kernels/fft_layers.hpp"
#include "ops/volume/fft/layers.hpp"
#include "ops/volume/fft/overlap_save.hpp"
#include "ops/volume/fft/program.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <string>

namespace kiln::volume::fft {
namespace {

/// The blocks of a job. kernels/fft_convolve.cl has the same struct.
struct JobBlocks {
  /// The corner of the first block, and how many blocks there are along x.
  int x, y, across;
  /// The slices of a window's stack.
  int slices;
  int kernel_width, kernel_height, kernel_depth;
};

}  // namespace

void OverlapSave::cl_process(ClJob& job) const {
  // Few windows have any layer but the ordinary one, and only the device knows which. The others are launched all the
  // same, but with about this many groups, which each take many slices. That many start and end in microseconds.
  constexpr std::int64_t groups_of_rare_layer = 2048;
  constexpr std::int64_t most_groups = 65535;  // along y, on some drivers
  static const std::string source = std::string{kernels::fft}.append(kernels::fft_layers).append(kernels::fft_convolve);

  const Filter& filter = *filter_;
  const Blocks& blocks = filter.blocks;
  const Program program{job,
                        source,
                        blocks,
                        {"survey_windows", "plan_finishes", "forward_columns", "convolve_rows", "forward_rows",
                         "convolve_depth", "inverse_rows", "inverse_columns"}};

  const Region region = job.region(), covered = blocks.covering(region);
  const std::int64_t across = covered.width / blocks.block_width();
  const std::int64_t count = across * (covered.height / blocks.block_height());
  const std::int64_t channels = input_.format.channels(), slices = region.depth + filter.depth() - 1;
  const JobBlocks grid{static_cast<int>(covered.x),
                       static_cast<int>(covered.y),
                       static_cast<int>(across),
                       static_cast<int>(slices),
                       blocks.kernel[0],
                       blocks.kernel[1],
                       blocks.kernel[2]};

  const ClBuffer rotations = job.table(std::as_bytes(std::span{filter.rotations}));
  const ClBuffer surveys = job.scratch(count * channels * slices * sizeof(Survey));
  const ClBuffer finishes = job.scratch(count * channels * region.depth * sizeof(Finish));
  const ClBuffer layers = job.scratch(count * sizeof(int));
  const ClBuffer stacks = job.scratch(count * channels * slices * blocks.window_samples() * sizeof(float));
  const ClBuffer results = job.scratch(region.pixels() * channels * sizeof(float));

  job.launch(program.groups("survey_windows", count * channels * slices),
             {grid, filter.most_bright_for_each_dim, surveys});
  job.launch(program.groups("plan_finishes", count),
             {grid, surveys, job.table(std::as_bytes(std::span{filter.slices})), filter.totals, finishes, layers});

  for (const Layer each : all_layers) {
    const auto layer = static_cast<int>(each);
    const auto over = [&](std::string_view kernel, std::int64_t strips, std::int64_t depth) {
      const std::int64_t down = each == Layer::ordinary ? most_groups : divide_up(groups_of_rare_layer, count * strips);
      return program.groups(kernel, count * strips, std::min(depth, down));
    };
    const std::int64_t row_strips = channels * program.row_strips();
    job.launch(over("forward_columns", program.column_strips(), slices),
               {grid, layers, layer, stacks, rotations, surveys, filter.sample_scale()});
    if (filter.depth() == 1) {
      job.launch(over("convolve_rows", row_strips, slices), {grid, layers, layer, stacks, rotations});
    } else {
      const std::int64_t frequency_strips = channels * blocks.window_samples() / 2 / program.frequencies_per_group();
      job.launch(over("forward_rows", row_strips, slices), {grid, layers, layer, stacks, rotations});
      job.launch(over("convolve_depth", frequency_strips, 1), {grid, layers, layer, stacks});
      job.launch(over("inverse_rows", row_strips, region.depth), {grid, layers, layer, stacks, rotations});
    }
    job.launch(over("inverse_columns", program.column_strips(), region.depth),
               {grid, layers, layer, stacks, rotations, finishes, gain_of(each, filter), results});
  }
}

}  // namespace kiln::volume::fft
