#include "ops/rank/running_extremum.hpp"

#include "kernels/extremum.hpp"
#include "ops/rank/extremum_kernels.hpp"

#include <kiln/engine/vectorised.hpp>

#include <utility>

namespace kiln::rank {
namespace {

/// Rows that follow each other along the axis of the filter.
template <class Float>
struct RowSequence {
  Float* first;
  std::ptrdiff_t step;

  Float* operator[](std::int64_t index) const { return first + index * step; }
};

/// The extremum of two values, or the one that is not NaN.
template <Extreme Wanted, class F>
F extremum_of(const F& a, const F& b) {
  // With the choices nested, GCC 12 would compare lane by lane under AVX-512.
  const F first = where(isnan(a), b, a);
  return Wanted == Extreme::least ? min(first, b) : max(first, b);
}

/// Fills `count` rows of `floats` each, from the `count + side - 1` rows of `in`. `running` has room for one row.
template <Extreme Wanted, class F>
void sweep_rows(RowSequence<const float> in, RowSequence<float> out, std::int64_t count, std::int64_t side,
                std::size_t floats, float* running) {
  const auto fold_row = [&](const float* a, const float* b, float* to) {
    for_each_vector<F>(floats, [&](std::size_t i, std::size_t n) {
      // Which of 0 and -0 wins depends on where the job starts. Adding 0 turns both into 0.
      (extremum_of<Wanted>(F::load(a + i, n), F::load(b + i, n)) + 0.0f).store(to + i, n);
    });
    return to;
  };
  for (std::int64_t first = 0; first < count; first += side) {
    const std::int64_t pivot = first + side - 1, last = std::min(pivot, count - 1);
    const float* behind = in[pivot];
    for (std::int64_t i = pivot; i >= first; --i) behind = fold_row(behind, in[i], i > last ? running : out[i]);
    const float* ahead = in[pivot];
    for (std::int64_t i = first + 1; i <= last; ++i) {
      ahead = fold_row(ahead, in[i + side - 1], running);
      fold_row(ahead, out[i], out[i]);
    }
  }
}

}  // namespace

RunningExtremum::RunningExtremum(Reading input, const Extremum& filter, ImageInfo output)
    : input_(std::move(input)),
      filter_(filter),
      window_(filter.shape, filter.size),
      output_(std::move(output)),
      along_z_(filter.size[2] > 1) {}

AreaLayout RunningExtremum::layout() const {
  constexpr double work = 12;
  return {.inputs = {input_},
          .outputs = {output_},
          .volumetric = along_z_,
          .work = work,
          .device_scratch_bytes = vector_bytes(input_.format)};
}

Region RunningExtremum::needs(std::size_t /*input*/, const Region& output) const {
  return window_.around(output, filter_.reflected);
}

void RunningExtremum::process(Job& job) const {
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const std::int64_t count = along_z_ ? out.region.depth : out.region.height, side = window_.count();
  float* running = job.scratch(out.row_floats()).data();
  // A job that works along y has one slice, and so only one sequence of rows.
  for (std::int64_t y = 0; y < (along_z_ ? out.region.height : 1); ++y) {
    const RowSequence<const float> from{in.row(in.region.y + y), along_z_ ? in.slice_stride : in.row_stride};
    const RowSequence<float> to{out.row(out.region.y + y), along_z_ ? out.slice_stride : out.row_stride};
    vectorised(job.simd(), [&]<class F>() {
      if (filter_.extreme == Extreme::least) {
        sweep_rows<Extreme::least, F>(from, to, count, side, out.row_floats(), running);
      } else {
        sweep_rows<Extreme::greatest, F>(from, to, count, side, out.row_floats(), running);
      }
    });
  }
}

void RunningExtremum::cl_process(ClJob& job) const {
  const Region out = job.region();
  const Triple& size = filter_.size;
  job.launch({.source = kernels::extremum,
              .kernel = "sweep_block",
              .items = {out.width, divide_up(out.height, size[1]), divide_up(out.depth, size[2])}},
             {is_greatest(filter_.extreme), box_of(needs(0, out)), size[1], size[2],
              job.scratch(out.pixels() * vector_bytes(input_.format))});
}

}  // namespace kiln::rank
