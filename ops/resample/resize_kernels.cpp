#include "ops/resample/resize_kernels.hpp"

#include "kernels/resize.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <bit>

namespace kiln::resample {
namespace {

/// These shape the work of the kernels, as kernels/resize.cl explains.
constexpr std::int64_t lines_per_item = 2, staged_lanes = 16, staged_outputs = 8, staged_chunk = 32;

/// The Axis of kernels/resize.cl.
struct KernelAxis {
  std::int32_t corner, stride;
  AxisWeights::Repetition repetition;
};

KernelAxis kernel_axis(const AxisWeights::Tables& tables, std::int64_t corner) {
  return {static_cast<std::int32_t>(corner), tables.stride, tables.repetition};
}

std::array<std::int32_t, 6> kernel_box(const Region& region) {
  std::array<std::int32_t, 6> box{};
  std::ranges::copy(std::array{region.x, region.y, region.z, region.width, region.height, region.depth}, box.begin());
  return box;
}

ClLaunch columns_launch(ClJob& job, const Region& part, const std::vector<ClDefine>& defines) {
  const ClLaunch plain{
      kernels::resize, "resize_columns", defines, {divide_up(part.width, lines_per_item), part.height, part.depth}};
  // A taller group than the engine's shares more of the rows that it reads.
  ClLaunch tall = plain;
  tall.group = {32, 8, 1};
  return job.suits(tall, 0) ? tall : plain;
}

ClLaunch rows_launch(ClJob& job, const AxisWindow& window, const Format& format, const std::vector<ClDefine>& defines) {
  constexpr std::int64_t group = staged_lanes * staged_outputs, lines = staged_lanes * lines_per_item;
  const Region part = job.region();
  ClLaunch staged{kernels::resize,
                  "resize_staged_rows",
                  defines,
                  {divide_up(part.width, staged_outputs) * group, divide_up(part.height, lines), part.depth},
                  {group, 1, 1}};
  // In an enlargement, neighbouring work-items read neighbouring pixels anyway.
  if (window.step() > 1 && job.suits(staged, staged_chunk * (lines + 1) * device_pixel_bytes(format))) return staged;
  return {kernels::resize, "resize_rows", defines, {part.width, divide_up(part.height, lines_per_item), part.depth}};
}

}  // namespace

// OpenCL's vectors of three floats take the room of four.
std::int64_t device_pixel_bytes(const Format& format) {
  return std::bit_ceil(static_cast<unsigned>(format.channels())) * std::int64_t{sizeof(float)};
}

void launch_filters(ClJob& job, const AxisWeights* across, const AxisWeights* down, const Region& needed,
                    const ImageInfo& result) {
  const bool both_axes = across != nullptr && down != nullptr;
  // All the kernels get the same macros, so that one build serves both passes.
  const std::vector<ClDefine> defines{{"BOTH_AXES", both_axes ? 1 : 0},
                                      {"LINES_PER_ITEM", lines_per_item},
                                      {"LANES", staged_lanes},
                                      {"OUTPUTS", staged_outputs},
                                      {"CHUNK", staged_chunk}};
  Region between = job.region();
  between.x = needed.x;
  between.width = needed.width;
  const ClBuffer scratch = both_axes ? job.scratch(between.pixels() * device_pixel_bytes(result.format)) : ClBuffer{};

  const auto launch_pass = [&](const ClLaunch& launch, const AxisWeights& axis, std::int64_t corner) {
    const AxisWeights::Tables tables = axis.tables();
    job.launch(launch, {job.table(std::as_bytes(tables.taps)), job.table(std::as_bytes(tables.weights)),
                        kernel_axis(tables, corner), scratch, kernel_box(between)});
  };
  if (down != nullptr) launch_pass(columns_launch(job, between, defines), *down, result.bounds.y);
  if (across != nullptr)
    launch_pass(rows_launch(job, across->window(), result.format, defines), *across, result.bounds.x);
}

void launch_nearest(ClJob& job, const AxisWeights& across, const AxisWeights& down, const Region& bounds) {
  const Region part = job.region();
  const AxisWeights::Tables columns = across.tables(), rows = down.tables();
  job.launch({.source = kernels::resize, .kernel = "resize_nearest", .items = {part.width, part.height, part.depth}},
             {job.table(std::as_bytes(columns.taps)), kernel_axis(columns, bounds.x),
              job.table(std::as_bytes(rows.taps)), kernel_axis(rows, bounds.y)});
}

}  // namespace kiln::resample
