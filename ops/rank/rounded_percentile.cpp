#include "ops/rank/rounded_percentile.hpp"

#include "kernels/percentile_highlights.hpp"
#include "kernels/percentile_keys.hpp"
#include "ops/rank/keys.hpp"

#include <kiln/engine/vectorised.hpp>

namespace kiln::rank {
namespace {

Selection rounding_last(Selection selection) {
  selection.in_bytes = false;
  selection.rounds_result = true;
  return selection;
}

bool has_highlight(const ConstFloats& picture, Simd simd) {
  int found = 0;
  vectorised(simd, [&]<class F>() {
    for (std::int64_t y = picture.region.y; y < picture.region.bottom(); ++y) {
      int in_row = 0;
      for (const float value : std::span{picture.row(y), picture.row_floats()}) in_row |= is_highlight(value) ? 1 : 0;
      found |= in_row;
    }
  });
  return found != 0;
}

ClBuffer upload_flag(ClJob& job, std::int32_t flag) { return job.upload(std::as_bytes(std::span{&flag, 1})); }

}  // namespace

RoundedPercentile::RoundedPercentile(const Reading& input, const Neighbourhood& window, const Selection& selection,
                                     const Region& bounds)
    : of_bytes_(input, window, selection, bounds),
      of_floats_(input, window, rounding_last(selection), bounds),
      is_weighted_(selection.is_weighted()) {}

AreaLayout RoundedPercentile::layout() const {
  AreaLayout layout = of_bytes_.layout();
  layout.device_scratch_bytes += of_floats_.layout().device_scratch_bytes;
  layout.host_scratch_bytes = of_floats_.layout().host_scratch_bytes;
  return layout;
}

void RoundedPercentile::process(Job& job) const {
  (has_highlight(job.input(), job.simd()) ? of_floats_ : of_bytes_).process(job);
}

/// The host does not wait to learn what the input holds. Both methods are queued, and the device skips one.
void RoundedPercentile::cl_process(ClJob& job) const {
  // Without weights, a network on a GPU compares floats as quickly as bytes.
  if (!is_weighted_ && of_floats_.launches_network(job)) return of_floats_.cl_process(job);

  static const std::string source = std::string{kernels::percentile_keys}.append(kernels::percentile_highlights);
  const ClBuffer skip_bytes = upload_flag(job, 0), skip_floats = upload_flag(job, 1);
  const Region in = needs(0, job.region());
  job.launch({.source = source, .kernel = "find_highlights", .items = {in.width, in.height, in.depth}},
             {corner_of(in), static_cast<int>(in.width), static_cast<int>(in.height), skip_bytes, skip_floats});
  of_bytes_.launch_unless(job, skip_bytes);
  of_floats_.launch_unless(job, skip_floats);
}

}  // namespace kiln::rank
