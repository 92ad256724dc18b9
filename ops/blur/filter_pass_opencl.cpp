// The parts of FilterPass and SlicePass that launch kernels.

#include "kernels/blur_marching.hpp"
#include "kernels/blur_reduce.hpp"
#include "kernels/separable_filter.hpp"
#include "ops/blur/filter_pass.hpp"
#include "ops/blur/slice_pass.hpp"
#include "ops/blur/vector_bytes.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// The Filter of kernels/separable_filter.cl.
struct FilterShape {
  std::int32_t down, up, taps, offset;
};

FilterShape shape_of(const AxisFilter& filter) { return {filter.down, filter.up, filter.taps, filter.offset}; }

ClBuffer weights_of(const AxisFilter& filter, ClJob& job) {
  return job.table(std::as_bytes(std::span{filter.weights}));
}

/// The Taps of the tuned kernels: a symmetric filter from its middle outward.
struct HalfFilter {
  std::int32_t radius = 0;
  std::array<float, largest_blur_radius + 1> weights{};
};

HalfFilter half_of(const AxisFilter& filter) {
  HalfFilter half{filter.taps / 2};
  std::copy(filter.weights.begin() + half.radius, filter.weights.end(), half.weights.begin());
  return half;
}

/// Each costs a build, so there are few. Sigma 2 needs 7, and so does every sigma that is reduced to 2.
int unrolled_radius(int radius) {
  constexpr std::array radii{4, 7, 11, largest_blur_radius};
  return *std::ranges::lower_bound(radii, radius);
}

}  // namespace

void SlicePass::cl_process(ClJob& job) const {
  constexpr int slices_per_item = 8;
  const Region out = job.region();
  job.launch({.source = kernels::separable_filter,
              .kernel = "filter_slices",
              .defines = {{"SLICES", slices_per_item}},
              .items = {out.width, out.height, divide_up(out.depth, slices_per_item)}},
             {shape_of(z_), weights_of(z_, job)});
}

void FilterPass::cl_process(ClJob& job) const {
  constexpr int rows_per_item = 16;
  const Region out = job.region();
  if (x_.up > 1 || y_.up > 1) {
    job.launch({.source = kernels::separable_filter,
                .kernel = "enlarge",
                .defines = {{"ROWS", rows_per_item}, {"TAPS_X", x_.taps}, {"TAPS_Y", y_.taps}},
                .items = {out.width, divide_up(out.height, rows_per_item), out.depth}},
               {shape_of(x_), weights_of(x_, job), shape_of(y_), weights_of(y_, job)});
  } else if (x_.down > 1 || y_.down > 1) {
    cl_reduce(job);
  } else {
    cl_blur(job);
  }
}

void FilterPass::cl_blur(ClJob& job) const {
  constexpr int group = 128, step = 4;
  const Region out = job.region();
  const int radius = unrolled_radius(std::max(x_.taps, y_.taps) / 2);
  const int columns = (group - 2 * radius) / step * step;
  const std::int64_t strips = divide_up(out.width, columns);
  // Long marches reread less halo, but a large GPU wants about a thousand groups.
  const auto rows =
      static_cast<int>(std::clamp<std::int64_t>(strips * out.height * out.depth / 1024, 16, 128)) / step * step;
  const ClLaunch marching{.source = kernels::blur_marching,
                          .kernel = "blur_marching",
                          .defines = {{"GROUP", group}, {"STEP", step}, {"RADIUS", radius}, {"COLUMNS", columns}},
                          .items = {strips * group, divide_up(out.height, rows), out.depth},
                          .group = {group, 1, 1}};
  if (job.suits(marching, 2 * (step + 1) * group * blur::vector_bytes(input_.format))) {
    return job.launch(marching, {half_of(x_), half_of(y_), rows});
  }

  const std::int64_t rows_read = out.height + y_.taps - 1;
  const ClBuffer between = job.scratch(out.width * rows_read * out.depth * blur::vector_bytes(input_.format));
  job.launch({.source = kernels::separable_filter, .kernel = "blur_rows", .items = {out.width, rows_read, out.depth}},
             {shape_of(x_), weights_of(x_, job), shape_of(y_), between});
  job.launch(
      {.source = kernels::separable_filter, .kernel = "blur_columns", .items = {out.width, out.height, out.depth}},
      {shape_of(y_), weights_of(y_, job), between});
}

void FilterPass::cl_reduce(ClJob& job) const {
  constexpr int group = 256, rows = 4;
  const Region out = job.region();
  // Even, so that each group's stores start on a 32-byte boundary.
  const int columns = ((group - x_.taps) / x_.down + 1) / 2 * 2;
  const ClLaunch staged{
      .source = kernels::blur_reduce,
      .kernel = "reduce_staged",
      .defines = {{"GROUP", group}, {"ROWS", rows}, {"COLUMNS", columns}, {"DOWN_X", x_.down}, {"DOWN_Y", y_.down}},
      .items = {divide_up(out.width, columns) * group, divide_up(out.height, rows), out.depth},
      .group = {group, 1, 1}};
  if (job.suits(staged, rows * (group + group / 8) * blur::vector_bytes(input_.format))) {
    return job.launch(staged, {half_of(x_), half_of(y_)});
  }
  job.launch({.source = kernels::separable_filter, .kernel = "reduce", .items = {out.width, out.height, out.depth}},
             {shape_of(x_), weights_of(x_, job), shape_of(y_), weights_of(y_, job)});
}

}  // namespace kiln
