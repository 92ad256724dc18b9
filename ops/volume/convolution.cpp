#include "ops/volume/convolution.hpp"

#include "kernels/convolve3d.hpp"
#include "ops/volume/weighted_sum.hpp"

#include <algorithm>

namespace kiln::volume {
namespace {

/// The most weights along y whose inputs a work-item holds in registers at once.
constexpr int longest_run = 8;
/// The outputs along y that a work-item computes.
constexpr int block_height = 8;

constexpr std::int64_t parts_of(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

}  // namespace

Convolution::Convolution(Reading input, const Kernel& kernel, const Region& bounds)
    : input_(std::move(input)), bounds_(bounds), size_(kernel.size) {
  const auto [width, height, depth] = size_;
  const auto runs = static_cast<int>(parts_of(height, longest_run));
  run_ = static_cast<int>(parts_of(height, runs));
  column_ = runs * run_;
  for (int z = depth - 1; z >= 0; --z) {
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
          .work = 1 + 2 * static_cast<double>(non_zero_)};
}

Region Convolution::needs(std::size_t /*input*/, const Region& output) const {
  const auto [width, height, depth] = size_;
  return {output.x - (width - 1) / 2, output.y - (height - 1) / 2, output.z - (depth - 1) / 2,
          output.width + width - 1,   output.height + height - 1,  output.depth + depth - 1};
}

bool Convolution::sums_by_slice() const { return size_[0] * size_[1] > 1 && size_[2] > 1 && non_zero_ > 512; }

void Convolution::process(Job& job) const {
  const ConstFloats& in = job.input();
  std::vector<Terms> sums;
  const float* weight = weights_.data();
  for (int z = 0; z < size_[2]; ++z) {
    if (z == 0 || sums_by_slice()) sums.emplace_back().reserve(sums_by_slice() ? size_[0] * size_[1] : non_zero_);
    for (int x = 0; x < size_[0]; ++x) {
      for (int y = 0; y < column_; ++y, ++weight) {
        if (*weight != 0) sums.back().push_back({z * in.slice_stride + y * in.row_stride + x * in.channels, *weight});
      }
    }
  }
  weighted_sum(job.simd(), sums, in, job.output());
}

ClLaunch Convolution::blocked_launch(const Region& region) const {
  // Some 32 sums fit in a work-item's registers.
  const int block_depth = input_.format.channels() == 1 && bounds_.depth > 1 ? 4 : 1;
  // Each shape that is compiled in costs a build, so only the usual cubes are.
  const bool small_cube = size_[0] == size_[1] && size_[0] == size_[2] && size_[0] <= longest_run;
  return {.source = kernels::convolve3d,
          .kernel = "convolve_blocked",
          .defines = {{"BLOCK_Y", block_height},
                      {"BLOCK_Z", block_depth},
                      {"RUN", run_},
                      {"CUBE", small_cube},
                      {"DENSE", non_zero_ == weights_.size()},
                      {"BY_SLICE", sums_by_slice()}},
          .items = {region.width, parts_of(region.height, block_height), parts_of(region.depth, block_depth)},
          .group = {64, 2, 1}};
}

void Convolution::cl_process(ClJob& job) const {
  const Region region = job.region();
  const ClLaunch blocked = blocked_launch(region);
  const ClLaunch plain{.source = kernels::convolve3d,
                       .kernel = "convolve_plain",
                       .defines = {{"BY_SLICE", sums_by_slice()}},
                       .items = {region.width, region.height, region.depth}};
  const std::array<int, 4> size{size_[0], size_[1], size_[2], column_};
  job.launch(job.suits(blocked, 0) ? blocked : plain, {job.table(std::as_bytes(std::span{weights_})), size});
}

}  // namespace kiln::volume
