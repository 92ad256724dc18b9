#include "ops/blur/filter_pass.hpp"

#include "ops/blur/filter_loops.hpp"

#include <algorithm>

namespace kiln {
namespace {

using TapRows = std::array<const float*, most_filter_taps + rows_at_once - 1>;

/// Only a plain blur has the same weights for neighbouring outputs, one input apart.
int outputs_at_once(const AxisFilter& filter, std::int64_t remaining) {
  return !filter.resamples() && !filter.is_identity() && remaining >= rows_at_once ? rows_at_once : 1;
}

const float* row_or_last(const auto& floats, std::int64_t y) {
  return floats.row(std::min(y, floats.region.bottom() - 1));
}

}  // namespace

FilterPass::FilterPass(Reading input, AxisFilters filters, const Region& bounds)
    : input_(std::move(input)),
      x_(std::move(filters[0])),
      y_(std::move(filters[1])),
      z_(std::move(filters[2])),
      bounds_(bounds) {}

AreaLayout FilterPass::layout() const {
  const double rows_per_output = static_cast<double>(y_.down) / y_.up;
  return {.inputs = {input_},
          .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
          .volumetric = along_z(),
          .work = along_z() ? z_.taps : x_.taps * rows_per_output + y_.taps,
          .device_scratch_bytes = along_z() || x_.resamples() || y_.resamples() ? 0 : vector_bytes()};
}

Region FilterPass::needs(std::size_t /*input*/, const Region& output) const {
  const auto [x, y, z] = axes_of(output);
  return region_of({x_.needs(x), y_.needs(y), z_.needs(z)});
}

void FilterPass::process(Job& job) const {
  if (along_z()) return filter_slices(job);
  // A row is slow to resample, so that is done where the rows are fewest.
  if (y_.down > 1) return filter_columns_then_rows(job);
  filter_rows_then_columns(job);
}

void FilterPass::filter_slices(Job& job) const {
  const FilterLoops loops = filter_loops(job.simd());
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  TapRows rows{};
  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    for (std::int64_t z = out.region.z; z < out.region.back();) {
      const int outputs = outputs_at_once(z_, out.region.back() - z), inputs = z_.taps + outputs - 1;
      const std::int64_t first = z_.first_tap(z);
      for (int k = 0; k < inputs; ++k) rows.at(k) = in.row(y, first + k);
      RowGroup to{};
      ConstRowGroup soon{};
      for (int j = 0; j < outputs; ++j) {
        to.at(j) = out.row(y, z + j);
        soon.at(j) = in.row(y, std::min(first + inputs + j, in.region.back() - 1));
      }
      if (outputs > 1) {
        loops.sliding_sums(rows.data(), z_.weights.data(), z_.taps, to, out.row_floats(), soon);
      } else {
        loops.weighted_sum(rows.data(), z_.weights_for(z), z_.taps, to[0], out.row_floats(), soon[0]);
      }
      z += outputs;
    }
  }
}

void FilterPass::filter_columns_then_rows(Job& job) const {
  const FilterLoops loops = filter_loops(job.simd());
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  float* between = job.scratch(in.row_floats()).data();
  TapRows rows{};
  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    for (int k = 0; k < y_.taps; ++k) rows.at(k) = in.row(y_.first_tap(y) + k);
    loops.weighted_sum(rows.data(), y_.weights_for(y), y_.taps, between, in.row_floats(),
                       row_or_last(in, y_.first_tap(y) + y_.taps));
    loops.filter_row(x_, between, out.row(y), {out.region.x, out.region.width}, out.channels, between);
  }
}

/// Only the filtered rows that the next outputs need are kept, in a ring that stays in the cache.
void FilterPass::filter_rows_then_columns(Job& job) const {
  const FilterLoops loops = filter_loops(job.simd());
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  // An odd number of cache lines, so that the rows do not compete for the same cache sets.
  const std::size_t stride = ((out.row_floats() + 15) / 16 | 1U) * 16;
  const int ring_rows = y_.taps + rows_at_once - 1;
  float* ring = job.scratch(stride * ring_rows).data();
  const auto filtered = [&](std::int64_t y) { return ring + (y - in.region.y) % ring_rows * stride; };

  TapRows rows{};
  std::int64_t next = in.region.y;
  for (std::int64_t y = out.region.y; y < out.region.bottom();) {
    const int outputs = outputs_at_once(y_, out.region.bottom() - y), inputs = y_.taps + outputs - 1;
    const std::int64_t first = y_.first_tap(y);
    for (; next < first + inputs; ++next) {
      loops.filter_row(x_, in.row(next), filtered(next), {out.region.x, out.region.width}, out.channels,
                       out.row(y + (next - first) % outputs));
    }
    for (int k = 0; k < inputs; ++k) rows.at(k) = filtered(first + k);
    if (outputs > 1) {
      RowGroup to{};
      ConstRowGroup soon{};
      for (int j = 0; j < rows_at_once; ++j) {
        to.at(j) = out.row(y + j);
        soon.at(j) = row_or_last(in, next + j);
      }
      loops.sliding_sums(rows.data(), y_.weights.data(), y_.taps, to, out.row_floats(), soon);
    } else {
      const float* soon = x_.resamples() || y_.resamples() ? row_or_last(out, y + 1) : row_or_last(in, next);
      loops.weighted_sum(rows.data(), y_.weights_for(y), y_.taps, out.row(y), out.row_floats(), soon);
    }
    y += outputs;
  }
}

}  // namespace kiln
