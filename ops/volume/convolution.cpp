#include "ops/volume/convolution.hpp"

#include "kernels/convolve3d.hpp"
#include "kernels/convolve_cube.hpp"
#include "ops/volume/weighted_sum.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln::volume {
namespace {

/// The most weights along y whose inputs a work-item holds in registers at once.
constexpr int longest_run = 8;
/// The outputs along y that a work-item computes.
constexpr int block_height = 8;
/// With more weights than this, one work-item would take a second over its block.
constexpr std::size_t most_blocked_weights = 1 << 21;

/// Adds the weights along y from one place, in short stretches that hold no zero.
void add_columns(Sum& sum, std::span<const float> weights, std::ptrdiff_t offset, std::ptrdiff_t row_stride) {
  for (std::size_t y = 0; y < weights.size();) {
    const auto next = weights.subspan(y, std::min(weights.size() - y, Column::most_weights));
    const std::span stretch{next.begin(), std::find(next.begin(), next.end(), 0.0f)};
    if (!stretch.empty()) sum.push_back({offset + static_cast<std::ptrdiff_t>(y) * row_stride, stretch});
    y += std::max<std::size_t>(stretch.size(), 1);
  }
}

ClDefine flag(std::string_view name, bool set) { return {name, set ? 1 : 0}; }

}  // namespace

Convolution::Convolution(Reading input, const Kernel& kernel, const Region& bounds)
    : input_(std::move(input)), bounds_(bounds), size_(kernel.size()) {
  const auto [width, height, depth] = size_;
  const auto runs = static_cast<int>(divide_up(height, longest_run));
  run_ = static_cast<int>(divide_up(height, runs));
  column_ = runs * run_;
  for (int z = depth - 1; z >= 0; --z) {
    throw_if_cancelled();
    for (int x = width - 1; x >= 0; --x) {
      for (int y = height - 1; y >= 0; --y) weights_.push_back(static_cast<float>(kernel.at(x, y, z)));
      weights_.insert(weights_.end(), column_ - height, 0.0f);
    }
  }
  non_zero_ = weights_.size() - std::count(weights_.begin(), weights_.end(), 0.0f);
}

AreaLayout Convolution::layout() const {
  return {.inputs = {input_},
          .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
          .volumetric = true,
          .work = 1 + static_cast<double>(non_zero_)};
}

Region Convolution::needs(std::size_t /*input*/, const Region& output) const { return input_for(size_, output); }

void Convolution::process(Job& job) const {
  const ConstFloats& in = job.input();
  Sum sum;
  for (int z = 0; z < size_[2]; ++z) {
    for (int x = 0; x < size_[0]; ++x) {
      const auto weights =
          std::span{weights_}.subspan((z * size_[0] + x) * static_cast<std::size_t>(column_), size_[1]);
      add_columns(sum, weights, z * in.slice_stride + x * in.channels, in.row_stride);
    }
  }
  weighted_sum(job.simd(), sum, in, job.output());
}

template <int Side>
bool Convolution::launch_cube(ClJob& job) const {
  if (size_ != Kernel::Size{Side, Side, Side} || input_.format.channels() != 1) return false;
  // The smallest cube waits on memory, and likes many small groups. A march loses Side - 1 slices' work at its start.
  constexpr int rows = Side == 3 ? 8 : 4, group_x = 64, group_y = Side == 3 ? 2 : 4, longest = Side == 3 ? 64 : 128;
  constexpr int enough_groups = 1024;
  const Region region = job.region();
  const std::int64_t groups = divide_up(region.width, group_x) * divide_up(region.height, group_y * rows);
  const auto slices = static_cast<int>(std::clamp<std::int64_t>(groups * region.depth / enough_groups, 16, longest));
  const ClLaunch cube{.source = kernels::convolve_cube,
                      .kernel = "convolve_cube",
                      .defines = {{"SIDE", Side},
                                  {"ROWS", rows},
                                  {"GROUP_X", group_x},
                                  {"GROUP_Y", group_y},
                                  flag("DENSE", non_zero_ == weights_.size())},
                      .items = {region.width, divide_up(region.height, rows), divide_up(region.depth, slices)},
                      .group = {group_x, group_y, 1}};
  std::array<float, std::size_t{Side} * Side * Side> weights{};
  constexpr std::size_t tile = (group_x + Side) * (group_y * rows + Side) + group_x * group_y;
  if (!job.suits(cube, 2 * tile * sizeof(float), sizeof weights + sizeof slices)) return false;
  std::ranges::copy(weights_, weights.begin());
  job.launch(cube, {weights, slices});
  return true;
}

ClLaunch Convolution::blocked_launch(const Region& region) const {
  // Some 32 sums fit in a work-item's registers.
  const int block_depth = input_.format.channels() == 1 && bounds_.depth > 1 ? 4 : 1;
  return {.source = kernels::convolve3d,
          .kernel = "convolve_blocked",
          .defines = {{"BLOCK_Y", block_height},
                      {"BLOCK_Z", block_depth},
                      {"RUN", run_},
                      flag("DENSE", non_zero_ == weights_.size())},
          .items = {region.width, divide_up(region.height, block_height), divide_up(region.depth, block_depth)},
          .group = {64, 2, 1}};
}

void Convolution::cl_process(ClJob& job) const {
  // Each shape that is compiled in costs a build, so only the usual cubes are.
  if (launch_cube<3>(job) || launch_cube<5>(job) || launch_cube<7>(job)) return;
  const Region region = job.region();
  const ClLaunch blocked = blocked_launch(region);
  const ClLaunch plain{
      .source = kernels::convolve3d, .kernel = "convolve_plain", .items = {region.width, region.height, region.depth}};
  const std::array<int, 4> size{size_[0], size_[1], size_[2], column_};
  job.launch(weights_.size() <= most_blocked_weights && job.suits(blocked, 0) ? blocked : plain,
             {job.table(std::as_bytes(std::span{weights_})), size});
}

}  // namespace kiln::volume
