#include "ops/rank/table_extremum.hpp"

#include "kernels/extremum.hpp"
#include "ops/rank/extremum_kernels.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace kiln::rank {
namespace {

std::vector<std::ptrdiff_t> offsets_in(const ConstFloats& image, const std::vector<Triple>& points) {
  std::vector<std::ptrdiff_t> offsets;
  offsets.reserve(points.size());
  for (const auto& [x, y, z] : points) {
    offsets.push_back(x * image.channels + y * image.row_stride + z * image.slice_stride);
  }
  return offsets;
}

/// Sets each pixel of `to` to the extremum of some points of `from`, and of its own value if `merge`. The images are
/// aligned at their corners, and may be the same.
void fold(Simd simd, Extreme extreme, const ConstFloats& from, const std::vector<Triple>& points, const Floats& to,
          bool merge) {
  constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<std::ptrdiff_t> offsets = offsets_in(from, points);
  const auto row_work = static_cast<std::int64_t>(to.row_floats() * offsets.size());
  CancellationCheck check;
  vectorised(simd, [&]<class F>() {
    for (std::int64_t z = 0; z < to.region.depth; ++z) {
      for (std::int64_t y = 0; y < to.region.height; ++y) {
        check.after(row_work);
        const float* in = from.row(from.region.y + y, from.region.z + z);
        float* out = to.row(to.region.y + y, to.region.z + z);
        for_each_vector<F>(to.row_floats(), [&](std::size_t i, std::size_t n) {
          // They stay crossed only if every value is NaN.
          F low = infinity, high = -infinity;
          const auto take = [&](const F& value) {
            low = min(low, value);
            high = max(high, value);
          };
          if (merge) take(F::load(out + i, n));
          for (const std::ptrdiff_t offset : offsets) take(F::load(in + offset + i, n));
          where(low <= high, extreme == Extreme::least ? low : high, nan).store(out + i, n);
        });
      }
    }
  });
}

/// The entries of the next table that can be made from those of a region.
Region widened(Region table, const std::vector<Triple>& widening) {
  table.width -= widening.back()[0];
  return table;
}

}  // namespace

TableExtremum::TableExtremum(Reading input, const Extremum& filter, ImageInfo output)
    : input_(std::move(input)), filter_(filter), window_(filter.shape, filter.size), output_(std::move(output)) {
  for (int z = 0; z < filter.size[2]; ++z) {
    for (int y = 0; y < filter.size[1]; ++y) cover(window_.line(y, z), y, z);
  }
}

void TableExtremum::cover(const Span& row, int y, int z) {
  std::size_t level = 0;
  int run = 1;
  for (;; ++level, run *= fan_in) {
    if (level == stages_.size()) stages_.emplace_back();
    if (row.length <= run * fan_in) break;
    std::vector<Triple>& widening = stages_[level].widening;
    while (widening.size() < fan_in) widening.push_back({run * static_cast<int>(widening.size()), 0, 0});
  }
  for (int x = row.start; x < row.end(); x += run) stages_[level].taps.push_back({std::min(x, row.end() - run), y, z});
}

AreaLayout TableExtremum::layout() const {
  double taps = 0;
  for (const Stage& stage : stages_) taps += stage.taps.size() + stage.widening.size();
  const bool has_tables = stages_.size() > 1;
  return {.inputs = {input_},
          .outputs = {output_},
          .volumetric = filter_.size[2] > 1,
          .work = 2 * taps,
          .device_scratch_bytes = has_tables ? 3 * vector_bytes(input_.format) : 0,
          .host_scratch_bytes = has_tables ? input_.format.pixel_bytes() : 0};
}

Region TableExtremum::needs(std::size_t /*input*/, const Region& output) const {
  return window_.around(output, filter_.reflected);
}

void TableExtremum::process(Job& job) const {
  ConstFloats table = job.input();
  const auto row = static_cast<std::ptrdiff_t>(table.row_floats()), slice = row * table.region.height;
  float* memory = stages_.size() > 1 ? job.scratch(slice * table.region.depth).data() : nullptr;
  bool started = false;
  for (const Stage& stage : stages_) {
    if (!stage.taps.empty())
      fold(job.simd(), filter_.extreme, table, stage.taps, job.output(), std::exchange(started, true));
    if (stage.widening.empty()) break;
    const Floats next{memory, widened(table.region, stage.widening), table.channels, row, slice};
    fold(job.simd(), filter_.extreme, table, stage.widening, next, false);
    table = {memory, next.region, next.channels, row, slice};
  }
}

void TableExtremum::cl_process(ClJob& job) const {
  if (launch_in_local_memory(job)) return;
  const Region out = job.region();
  Region held = needs(0, out);
  const auto room_for = [&](const Region& region) {
    return job.scratch(region.pixels() * vector_bytes(input_.format));
  };
  // The kernel takes a null table for the input, and a null destination for the output.
  ClBuffer table, spare, partial;
  const auto launch = [&](const std::vector<Triple>& points, ClBuffer merged, ClBuffer to, const Region& region) {
    job.launch({.source = kernels::extremum, .kernel = "fold", .items = {region.width, region.height, region.depth}},
               {is_greatest(filter_.extreme), table, box_of(held), job.table(std::as_bytes(std::span{points})),
                static_cast<std::int32_t>(points.size()), merged, to, box_of(region)});
  };
  for (const Stage& stage : std::span{stages_}.first(stages_.size() - 1)) {
    if (!stage.taps.empty()) {
      const ClBuffer merged = partial;
      if (partial.handle == nullptr) partial = room_for(out);
      launch(stage.taps, merged, partial, out);
    }
    const Region next = widened(held, stage.widening);
    if (spare.handle == nullptr) spare = room_for(next);
    launch(stage.widening, {}, spare, next);
    std::swap(table, spare);
    held = next;
  }
  launch(stages_.back().taps, partial, {}, out);
}

bool TableExtremum::launch_in_local_memory(ClJob& job) const {
  // These are the kernel's ROW_GROUP and ROW_ENTRIES. At least half of a table's entries should become results.
  constexpr int group = 128, entries = 1024;
  const int side = filter_.size[0];
  if (filter_.size[1] * filter_.size[2] > 1 || side > entries / 2) return false;
  const Region out = job.region();
  const ClLaunch launch{.source = kernels::extremum,
                        .kernel = "fold_row",
                        .items = {divide_up(out.width, entries - side + 1) * group, out.height, out.depth},
                        .group = {group, 1, 1}};
  if (!job.suits(launch, 2 * entries * vector_bytes(input_.format))) return false;
  job.launch(launch, {is_greatest(filter_.extreme), box_of(needs(0, out)), side});
  return true;
}

}  // namespace kiln::rank
