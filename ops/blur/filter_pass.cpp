#include "ops/blur/filter_pass.hpp"

#include "ops/blur/filter_loops.hpp"
#include "ops/blur/vector_bytes.hpp"

namespace kiln {
namespace {

/// An odd number of cache lines, so that rows do not compete for the same cache sets.
std::size_t row_stride(std::size_t floats) {
  constexpr std::int64_t floats_per_line = 16;
  return (divide_up(static_cast<std::int64_t>(floats), floats_per_line) | 1) * floats_per_line;
}

/// Room for the last few rows of an image. Each row is first made in `next()`, and then given to `push`, which also
/// takes one that lies elsewhere.
class RowWindow {
public:
  RowWindow(RowJob& job, std::size_t floats, int rows)
      : stride_(row_stride(floats)), count_(rows), memory_(job.scratch(stride_ * rows).data()) {}

  float* next() const { return memory_ + oldest_ * stride_; }

  void push(const float* row) {
    rows_.at(oldest_) = rows_.at(oldest_ + count_) = row;
    if (++oldest_ == count_) oldest_ = 0;
  }

  /// The latest rows, from top to bottom.
  const float* const* latest(int rows) const { return &rows_.at(oldest_ + count_ - rows); }

private:
  std::size_t stride_;
  int count_, oldest_ = 0;
  float* memory_;
  /// The ring is listed twice, so that any of its runs is in one piece.
  std::array<const float*, 2 * std::tuple_size_v<TapRows>> rows_{};
};

}  // namespace

AreaLayout FilterPass::layout() const {
  const double rows_per_output = static_cast<double>(y_.down) / y_.up;
  return {.inputs = {input_},
          .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
          .work = x_.taps * rows_per_output + y_.taps,
          .device_scratch_bytes = x_.resamples() || y_.resamples() ? 0 : blur::vector_bytes(input_.format)};
}

Region FilterPass::needs(std::size_t /*input*/, const Region& output) const {
  const auto [x, y, z] = axes_of(output);
  return region_of({x_.needs(x), y_.needs(y), z});
}

void FilterPass::process_rows(RowJob& job) const {
  // A row is slow to resample, so that is done where the rows are fewest.
  if (y_.down > 1) return filter_columns_then_rows(job);
  filter_rows_then_columns(job);
}

void FilterPass::filter_columns_then_rows(RowJob& job) const {
  const FilterLoops loops = filter_loops(job.simd());
  const Region out = job.region(), in = needs(0, out);
  const int channels = input_.format.channels();
  const std::size_t in_floats = in.width * channels;
  RowWindow window{job, in_floats, y_.taps};
  float* between = job.scratch(in_floats).data();
  float* spare_result = job.scratch(out.width * channels).data();
  Prefetcher prefetcher{y_.down};

  std::int64_t next = in.y;
  for (std::int64_t y = out.y; y < out.bottom(); ++y) {
    const std::int64_t first = y_.first_tap(y);
    for (; next < first + y_.taps; ++next) {
      window.push(job.read(next, window.next()));
      prefetcher.add(job.source_of(next + y_.down));
    }
    loops.weighted_sum(window.latest(y_.taps), y_.weights_for(y), y_.taps, between, in_floats, prefetcher);
    float* result = job.place_for(y, spare_result);
    loops.filter_row(x_, between, result, {out.x, out.width}, channels, prefetcher);
    job.write(y, result);
  }
}

/// Only the filtered rows that the next outputs need are kept, so they stay in the cache.
void FilterPass::filter_rows_then_columns(RowJob& job) const {
  constexpr int rows_prefetched_ahead = 3;
  const FilterLoops loops = filter_loops(job.simd());
  const Region out = job.region(), in = needs(0, out);
  const int channels = input_.format.channels();
  const std::size_t out_floats = out.width * channels;
  RowWindow filtered{job, out_floats, y_.taps + rows_at_once - 1};
  float* results = job.scratch(row_stride(out_floats) * rows_at_once).data();
  // Each row is read a turn early, because loads that straddle recent stores would wait for them.
  RowWindow unfiltered{job, static_cast<std::size_t>(in.width * channels), 2};
  unfiltered.push(job.read(in.y, unfiltered.next()));
  Prefetcher prefetcher{1};

  std::int64_t next = in.y;
  for (std::int64_t y = out.y; y < out.bottom();) {
    const int outputs = outputs_at_once(y_, out.bottom() - y), inputs = y_.taps + outputs - 1;
    const std::int64_t first = y_.first_tap(y);
    for (; next < first + inputs; ++next) {
      const float* row = *unfiltered.latest(1);
      if (next + 1 < in.bottom()) unfiltered.push(job.read(next + 1, unfiltered.next()));
      prefetcher.add(job.source_of(next + rows_prefetched_ahead));
      loops.filter_row(x_, row, filtered.next(), {out.x, out.width}, channels, prefetcher);
      filtered.push(filtered.next());
    }
    RowGroup to{};
    for (int j = 0; j < outputs; ++j) to.at(j) = job.place_for(y + j, results + j * row_stride(out_floats));
    if (outputs > 1) {
      loops.sliding_sums(filtered.latest(inputs), y_.weights.data(), y_.taps, to, out_floats, prefetcher);
    } else {
      loops.weighted_sum(filtered.latest(inputs), y_.weights_for(y), y_.taps, to[0], out_floats, prefetcher);
    }
    for (int j = 0; j < outputs; ++j) job.write(y++, to.at(j));
  }
}

}  // namespace kiln
