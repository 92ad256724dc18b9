#include "ops/resample/resize_steps.hpp"

#include "ops/resample/resize_kernels.hpp"
#include "ops/resample/resize_lines.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <optional>

namespace kiln::resample {
namespace {

/// The input pixels that a run of outputs reads along one axis.
Interval tapped(const AxisWeights& axis, std::int64_t corner, Interval outputs) {
  const AxisWeights::Taps first = axis.taps_for(outputs.start - corner), last = axis.taps_for(outputs.last() - corner);
  return Interval::between(corner + first.first, corner + last.first + last.count);
}

/// A stride for rows as long as these. An odd number of cache lines spreads them over all the sets of a cache.
std::int64_t scratch_stride(const ConstFloats& rows) {
  constexpr std::int64_t line_floats = 16;
  return (divide_up(rows.region.width * rows.channels, line_floats) | 1) * line_floats;
}

/// Brings a slice into the cache, one row after another.
ConstFloats cached_copy(const ConstFloats& slice, Job& job) {
  const std::int64_t stride = scratch_stride(slice);
  const Floats copy{job.scratch(slice.region.height * stride).data(), slice.region, slice.channels, stride};
  for (std::int64_t y = slice.region.y; y < slice.region.bottom(); ++y) {
    std::copy_n(slice.row(y), slice.row_floats(), copy.row(y));
  }
  return {copy.data, copy.region, copy.channels, stride};
}

/// What both kinds of step share: the weights of the axes that they resize, and the regions that follow from those.
class ResizeStep : public AreaOp {
public:
  using Window = std::optional<AxisWindow>;

  ResizeStep(Wire image, const Window& across, const Window& down, Filter filter)
      : image_(std::move(image)), output_(image_.info()) {
    if (across) output_.bounds.width = across_.emplace(*across, filter).window().outputs;
    if (down) output_.bounds.height = down_.emplace(*down, filter).window().outputs;
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    auto [columns, rows, slices] = axes_of(output);
    if (across_) {
      columns = tapped(*across_, output_.bounds.x, columns);
      columns.length += (floats_read_at_pixel - 1) / output_.format.channels();
    }
    if (down_) rows = tapped(*down_, output_.bounds.y, rows);
    return region_of({columns, rows, slices});
  }

protected:
  /// No tap lies outside the image, and clamping is the edge rule that costs a kernel least.
  Reading reading() const {
    const Format& format = output_.format;
    return {image_, format.working(format.light, format.alpha), Edge::clamp};
  }

  /// The taps and weights of a region's columns, or of its rows. There are none along an axis that is not resized.
  std::vector<AxisWeights::Output> columns_of(const Region& region) const {
    return across_ ? across_->outputs(region.x - output_.bounds.x, region.width) : std::vector<AxisWeights::Output>{};
  }
  std::vector<AxisWeights::Output> rows_of(const Region& region) const {
    return down_ ? down_->outputs(region.y - output_.bounds.y, region.height) : std::vector<AxisWeights::Output>{};
  }

  Wire image_;
  ImageInfo output_;
  std::optional<AxisWeights> across_, down_;
};

/// Picks the nearest pixel along both axes. It is not mixed with others, so it keeps its samples.
class NearestResize final : public ResizeStep {
public:
  NearestResize(Wire image, const AxisWindow& across, const AxisWindow& down)
      : ResizeStep(std::move(image), across, down, Filter::nearest) {}

  AreaLayout layout() const override {
    return {.inputs = {reading()}, .outputs = {output_}, .only_moves_samples = true};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    copy_nearest(job.input(), out, columns_of(out.region), rows_of(out.region), output_.bounds);
  }

  void cl_process(ClJob& job) const override { launch_nearest(job, *across_, *down_, output_.bounds); }
};

/// Filters the columns, the rows, or the columns and then the rows.
class FilteredResize final : public ResizeStep {
public:
  FilteredResize(Wire image, const Window& across, const Window& down, Filter filter)
      : ResizeStep(std::move(image), across, down, filter) {
    output_.format = output_.format.working(Light::linear, Alpha::premultiplied);
  }

  AreaLayout layout() const override {
    AreaLayout layout{.inputs = {reading()}, .outputs = {output_}, .work = across_ ? across_->most_taps() : 0.0};
    if (down_) layout.work += down_->most_taps() * (across_ ? across_->window().step() : 1);
    if (across_ && down_) {
      const auto whole_step = static_cast<std::int64_t>(down_->window().step());
      layout.device_scratch_bytes = divide_up(device_pixel_bytes(output_.format), whole_step);
    }
    return layout;
  }

  void process(Job& job) const override {
    const ConstFloats in = reads_many_stored_rows() ? cached_copy(job.input(), job) : job.input();
    const Floats& out = job.output();
    const std::vector<AxisWeights::Output> columns = columns_of(out.region), rows = rows_of(out.region);
    const std::int64_t stride = scratch_stride(in);
    float* const scratch = across_ && down_ ? job.scratch(band_rows * stride).data() : nullptr;

    for (std::int64_t y = out.region.y; y < out.region.bottom(); y += band_rows) {
      const std::int64_t height = std::min<std::int64_t>(band_rows, out.region.bottom() - y);
      const Floats band{
          out.row(y), {out.region.x, y, out.region.z, out.region.width, height}, out.channels, out.row_stride};
      const Floats between{scratch, {in.region.x, y, in.region.z, in.region.width, height}, in.channels, stride};
      if (down_) {
        resize_band_down(in, across_ ? between : band, std::span{rows}.subspan(y - out.region.y, height),
                         output_.bounds.y, job.simd());
      }
      if (across_) {
        const ConstFloats resized_down{scratch, between.region, in.channels, stride};
        resize_band_across(down_ ? resized_down : in, band, columns, output_.bounds.x, job.simd());
      }
    }
  }

  void cl_process(ClJob& job) const override {
    launch_filters(job, across_ ? &*across_ : nullptr, down_ ? &*down_ : nullptr, needs(0, job.region()), output_);
  }

private:
  /// Whether a band would read from memory more rows side by side than a processor can prefetch. An input that must be
  /// converted is in the cache already, and a box reads each row only once.
  bool reads_many_stored_rows() const {
    return across_ && down_ && image_.format() == output_.format && down_->most_taps() > down_->window().step() + 3;
  }
};

/// Whether a window reduces, but by so little that a job can hold all that it reads without being mostly halo.
bool is_moderate_reduction(const AxisWindow& window) {
  constexpr double greatest_step = 4.5;
  return window.step() > 1 && window.step() <= greatest_step;
}

}  // namespace

Wire add_resizing(Expansion& node, const Wire& image, const AxisWindow& across, const AxisWindow& down, Filter filter) {
  if (across.is_identity() && down.is_identity()) return image;
  if (filter == Filter::nearest) return node.add_area<NearestResize>(image, across, down);
  if (is_moderate_reduction(across) && is_moderate_reduction(down)) {
    return node.add_area<FilteredResize>(image, across, down, filter);
  }
  const Wire rows = across.is_identity() ? image : node.add_area<FilteredResize>(image, across, std::nullopt, filter);
  return down.is_identity() ? rows : node.add_area<FilteredResize>(rows, std::nullopt, down, filter);
}

}  // namespace kiln::resample
