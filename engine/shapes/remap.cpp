#include "kernels/remap.hpp"
#include "engine/shapes/arguments.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>
#include <kiln/engine/remap_op.hpp>

#include <bit>
#include <cmath>
#include <numeric>

namespace kiln {
namespace {

using detail::FloatInterval;
using detail::Sources;

bool is_bounded(const Interval& axis) { return axis.start > -Region::limit && axis.end() < Region::limit; }

Frame<Constant> frame_of(const Region& bounds, bool volumetric) {
  if (!bounds.bounded()) throw Error("its input has no edges, and so no middle: crop that first");
  const auto middle = [](std::int64_t length) { return static_cast<double>(length - 1) / 2; };
  const std::int64_t shortest = std::min({bounds.width, bounds.height, volumetric ? bounds.depth : bounds.width});
  return {.size = {bounds.width, bounds.height, volumetric ? bounds.depth : 0},
          .middle = {middle(bounds.width), middle(bounds.height), volumetric ? middle(bounds.depth) : 0},
          .radius = static_cast<double>(shortest) / 2};
}

/// In a remap of slices every z is 0.
Region counted_from(const std::array<std::int32_t, 3>& origin, Region region, bool volumetric) {
  region.x -= origin[0];
  region.y -= origin[1];
  region.z = volumetric ? region.z - origin[2] : 0;
  return region;
}

Sampling sampling_of(const RemapLayout& layout) {
  const Reading& image = layout.image;
  Sampling how{layout.sampler, image.format, layout.averages};
  how.volumetric = layout.volumetric;
  const Region& bounds = image.wire.bounds();
  if ((image.edge == Edge::loop || image.edge == Edge::mirror) && bounds.bounded() && !bounds.empty()) {
    how.folding = image.edge;
  }
  return how;
}

/// Computes runs of pixels for one job on the CPU.
class RemapRuns {
public:
  /// `origin` is the absolute position from which the formula counts.
  RemapRuns(const RemapFormula& formula, const RemapLayout& layout, const std::array<std::int32_t, 3>& origin,
            const SampleRun& samples, Job& job)
      : layout_(layout),
        origin_(origin),
        job_(job),
        span_(formula.spans.at(static_cast<std::size_t>(job.simd()))),
        samples_(samples),
        position_(SampleRun::longest, job) {
    for (const Reading& map : layout.maps) {
      const RgbaPlanes& planes = maps_.emplace_back(map.format, SampleRun::longest, job);
      arguments_.insert(arguments_.end(), {planes[0], planes[1], planes[2], planes[3]});
    }
    arguments_.insert(arguments_.end(), {position_[0], position_[1], position_[2]});
    for (float*& plane : results_) plane = plane_of(SampleRun::longest, job);
    if (!formula.has_texture) return;

    const RgbaPlanes seen{layout.image.format, widest_vector, job};
    std::ranges::transform(stored_components(layout.image.format), samples_.results.begin(),
                           [&](std::size_t component) { return seen[component]; });
    texture_.emplace(detail::TexturePlanes{samples_, {seen[0], seen[1], seen[2], seen[3]}});
    std::ranges::transform(stored_components(layout.format.value_or(layout.image.format)), stored_results_.begin(),
                           [&](std::size_t component) { return results_.at(component); });
  }

  void compute(const Region& run) const {
    const Floats& out = job_.output();
    float* const pixels = out.at(run.x, run.y, run.z);
    if (texture_) {
      call_formula(run, {}, results_.data());
      sample_loops(job_.simd()).interleave(stored_results_.data(), pixels, out.channels, run.width);
      return;
    }
    if (samples_.how.averages) {
      find_step(run, {1, 0}, samples_.across);
      find_step(run, {0, 1}, samples_.down);
    }
    call_formula(run, {}, samples_.at.data());
    samples_.sample_into(pixels, run.width);
    if (layout_.copies_unmoved) copy_unmoved(pixels, run.width);
  }

private:
  /// The maps are read at the whole part of the shift.
  void call_formula(const Region& run, const std::array<float, 2>& shift, float* const* results) const {
    for (std::size_t i = 0; i < maps_.size(); ++i) {
      maps_[i].fill(0,
                    job_.input(i + 1).at(run.x + static_cast<int>(shift[0]), run.y + static_cast<int>(shift[1]), run.z),
                    run.width);
    }
    position_.fill(counted_from(origin_, run, layout_.volumetric), shift);
    span_(arguments_.data(), results, layout_.constants.data(), run.width, texture_ ? &*texture_ : nullptr);
  }

  /// How far the sources move for a step of one pixel in a direction. Maps have values only at whole steps.
  void find_step(const Region& run, const std::array<float, 2>& direction, const std::array<float*, 2>& step) const {
    const float reach = maps_.empty() ? 0.5f : 1, share = 0.5f / reach;
    const auto width = static_cast<float>(layout_.image.wire.bounds().width);
    const std::array ahead{step[0], step[1], results_[2]};
    call_formula(run, {direction[0] * reach, direction[1] * reach}, ahead.data());
    call_formula(run, {direction[0] * -reach, direction[1] * -reach}, results_.data());
    for (std::size_t axis = 0; axis < step.size(); ++axis) {
      const float seam = axis == 0 && layout_.has_seam ? width : 0;
      std::transform(step.at(axis), step.at(axis) + run.width, results_.at(axis), step.at(axis), [=](float a, float b) {
        const float gap = a - b;
        return (gap - std::copysign(std::abs(gap) > seam / 2 ? seam : 0, gap)) * share;
      });
    }
  }

  void copy_unmoved(float* pixels, std::int64_t count) const {
    const auto is_unmoved = [&](std::int64_t i) {
      // The job may lack a pixel beyond the limits.
      const auto stays = [&](std::size_t axis) {
        const float at = samples_.at[axis][i];
        return at == position_[axis][i] && at >= samples_.low[axis] && at <= samples_.high[axis];
      };
      const auto &across = samples_.across, &down = samples_.down;
      return stays(0) && stays(1) && (!layout_.volumetric || stays(2)) &&
             (!samples_.how.averages || (across[0][i] == 1 && across[1][i] == 0 && down[0][i] == 0 && down[1][i] == 1));
    };
    const int channels = samples_.how.channels;
    for (std::int64_t i = 0; i < count; ++i) {
      if (!is_unmoved(i)) continue;
      const auto whole = [&](std::size_t axis) { return static_cast<std::int64_t>(position_[axis][i]); };
      std::copy_n(samples_.image.at(whole(0), whole(1), whole(2)), channels, pixels + i * channels);
    }
  }

  const RemapLayout& layout_;
  std::array<std::int32_t, 3> origin_;
  Job& job_;
  RemapFormula::Span span_;
  SampleRun samples_;
  PositionPlanes position_;
  std::vector<RgbaPlanes> maps_;
  std::vector<const float*> arguments_;
  /// Planes for what the formula returns, and those of them that the output stores.
  std::array<float*, 4> results_{}, stored_results_{};
  std::optional<detail::TexturePlanes> texture_;
};

/// The area op that runs a remap formula.
class RemapOp final : public AreaOp {
public:
  RemapOp(const RemapFormula& formula, RemapLayout layout)
      : formula_(formula), layout_(std::move(layout)), how_(sampling_of(layout_)) {
    const Axes bounds = axes_of(layout_.image.wire.bounds());
    for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
      const Interval& side = bounds.at(axis);
      origin_.at(axis) = is_bounded(side) ? static_cast<int>(side.start) : 0;
      // Where the image repeats, a place beyond the limits makes its tile need the whole axis. So those lie further
      // out.
      constexpr std::int64_t margins_per_side = 16;
      const std::int64_t margin = how_.reach() + 2 + (how_.folding != Edge::clamp ? side.length / margins_per_side : 0);
      low_.at(axis) = static_cast<float>(std::max(side.start - origin_.at(axis) - margin, -Region::limit));
      high_.at(axis) = static_cast<float>(std::min(side.end() - 1 - origin_.at(axis) + margin, Region::limit));
    }
    if (formula.has_texture) {
      const Axes all = axes_of(counted_from(origin_, this->bounds(), how_.volumetric));
      const auto span_of = [](const Interval& axis) {
        return FloatInterval{static_cast<float>(axis.start), static_cast<float>(axis.end())};
      };
      samples_ =
          formula.find_sources({span_of(all[0]), span_of(all[1]), span_of(all[2])}, layout_.constants.data()).count;
    }
  }

  AreaLayout layout() const override {
    const Reading& image = layout_.image;
    AreaLayout area{
        .inputs = {image}, .outputs = {{bounds(), format(), image.wire.metadata()}}, .volumetric = how_.volumetric};
    area.inputs.insert(area.inputs.end(), layout_.maps.begin(), layout_.maps.end());
    area.work = work_per_sample();
    ImageInfo& output = area.outputs.front();
    if (output.format.is_data()) output.metadata.overshoot = how_.overshoot_after(output.metadata.overshoot);
    if (only_moves_samples()) {
      area.only_moves_samples = true;
      const Format& stored = image.wire.format();
      area.inputs.front().format = stored.working(stored.light, stored.alpha);
      output.format = stored;
    }
    return area;
  }

  Region needs(std::size_t input, const Region& output) const override {
    if (output.empty()) return output;
    if (input > 0) return how_.averages ? output.grown(1, 1) : output;
    // All of the output most likely needs all of the input, so it is not worth the time to ask the formula.
    const FloatInterval anywhere = FloatInterval::unknown();
    const Sources::Box sources = output.contains(enclosing(bounds(), layout_.image.wire.bounds()))
                                     ? Sources::Box{anywhere, anywhere, anywhere}
                                     : sources_of(output);
    Axes needed = axes_of(output);
    for (std::size_t axis = 0; axis < moving_axes(); ++axis) {
      const float low = low_.at(axis), high = high_.at(axis);
      const FloatInterval& source = sources.at(axis);
      const bool wraps = how_.folding != Edge::clamp && (source.low < low || source.high > high);
      const auto pixel_at = [&](float place) {
        return static_cast<std::int64_t>(std::floor(std::clamp(place, low, high))) + origin_.at(axis);
      };
      // The nearest pixel may be the one after a place.
      needed.at(axis) = Interval::between(pixel_at(wraps ? low : source.low) - how_.reach(),
                                          pixel_at(wraps ? high : source.high) + 2 + how_.reach());
    }
    // The CPU reads four floats at each pixel, however many channels it has.
    needed[0].length += 1;
    return region_of(needed);
  }

  void process(Job& job) const override {
    SampleRun samples{job, how_};
    samples.image.region = counted_from(origin_, samples.image.region, how_.volumetric);
    samples.low = low_;
    samples.high = high_;
    const RemapRuns runs{formula_, layout_, origin_, samples, job};
    const Floats& out = job.output();
    // Going down a strip keeps what neighbouring rows read in the cache, at any angle.
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t x = out.region.x; x < out.region.right(); x += SampleRun::longest) {
        for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
          runs.compute({x, y, z, std::min(SampleRun::longest, out.region.right() - x), 1, 1});
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const std::string source = kernel_source();
    const Region out = job.region();
    const auto with_rows = [&](std::int64_t rows) -> ClLaunch {
      return {.source = source,
              .kernel = "remap",
              .defines = {{"AVERAGES", how_.averages ? 1 : 0},
                          {"VOLUMETRIC", how_.volumetric ? 1 : 0},
                          {"ROWS", rows},
                          {"HAS_TEXTURE", formula_.has_texture ? 1 : 0},
                          {"COPIES_UNMOVED", layout_.copies_unmoved ? 1 : 0}},
              .items = {out.width, divide_up(out.height, rows), out.depth}};
    };
    const ClLaunch plain = with_rows(1);
    // Several rows for each work-item pay only if a pixel is little work.
    constexpr std::int64_t light_rows = 4;
    constexpr double light_work = 200;
    const bool is_light = how_.sampler <= Sampler::linear && !formula_.has_texture && work_per_sample() < light_work;
    ClLaunch tuned = with_rows(is_light ? light_rows : 1);
    // A group of a few rows reads whole cache lines at most angles, and writes them even for one channel.
    tuned.group = {32, 4, 1};
    job.launch(
        job.suits(tuned, 0) ? tuned : plain,
        {job.table(std::as_bytes(std::span{layout_.constants})), std::array{origin_[0], origin_[1], origin_[2], 0},
         std::array{low_[0], low_[1], low_[2], 0.0f}, std::array{high_[0], high_[1], high_[2], 0.0f},
         layout_.has_seam ? static_cast<float>(layout_.image.wire.bounds().width) : 0.0f});
  }

private:
  Region bounds() const { return layout_.bounds.value_or(layout_.image.wire.bounds()); }
  const Format& format() const { return layout_.format ? *layout_.format : layout_.image.format; }
  std::size_t moving_axes() const { return how_.volumetric ? 3 : 2; }

  double work_per_sample() const {
    constexpr double calls_for_average = 5;
    const auto samples = static_cast<double>(samples_);
    double operations = formula_.operations(layout_.constants) * (how_.averages ? calls_for_average : 1);
    if (formula_.has_texture) {
      // The number of samples tells more of its loops than the constants do.
      const std::vector<int>& by_depth = formula_.operations_by_depth;
      operations = by_depth.front() + samples * std::reduce(by_depth.begin() + 1, by_depth.end());
    }
    return (operations + samples * how_.work() * how_.channels) / format().channels();
  }

  /// Whether each pixel is a copy of a stored one, or zero.
  bool only_moves_samples() const {
    const Reading& image = layout_.image;
    const Format& stored = image.wire.format();
    return how_.sampler == Sampler::nearest && !formula_.has_texture && layout_.maps.empty() &&
           image.edge != Edge::white && image.edge != Edge::black && stored.colours == image.format.colours &&
           stored.has_alpha() == image.format.has_alpha() && stored.is_data() == image.format.is_data();
  }

  /// A box around the sources of a part of the output.
  ///
  /// Interval arithmetic is looser the wider its intervals are, so the part is cut into cells. Their sides are powers
  /// of two, on one grid. The cells of a smaller part then lie within those of a larger, and so does the answer.
  Sources::Box sources_of(const Region& output) const {
    constexpr std::uint64_t shortest_side = 16;
    const std::int64_t most_cells = how_.volumetric ? 4 : 8;
    // A formula that takes more samples than this is slow on intervals too, so the part stays whole.
    constexpr std::int64_t few_samples = 8;
    // The samples of a grid are spread by the difference between the sources of two neighbours.
    const std::int64_t margin = how_.averages_grid() ? 1 : 0;
    const auto with_grid = [&](const FloatInterval& place) {
      return margin == 0 ? place : place + FloatInterval{place.low - place.high, place.high - place.low};
    };
    const auto cells_along = [&](const Interval& axis) {
      const auto side = static_cast<std::int64_t>(
          std::bit_ceil(std::max<std::uint64_t>(divide_up(axis.length, most_cells), shortest_side)));
      std::vector<FloatInterval> cells;
      for (std::int64_t first = axis.start, end = 0; first < axis.end(); first = end) {
        end = samples_ > few_samples ? axis.end() : std::min((first & -side) + side, axis.end());
        cells.emplace_back(static_cast<float>(first - margin), static_cast<float>(end - 1 + margin));
      }
      return cells;
    };
    Axes part = axes_of(counted_from(origin_, output, how_.volumetric));
    if (!how_.volumetric) part[2].length = 1;
    const std::array cells{cells_along(part[0]), cells_along(part[1]), cells_along(part[2])};

    Sources all;
    for (const FloatInterval& z : cells[2]) {
      for (const FloatInterval& y : cells[1]) {
        for (const FloatInterval& x : cells[0]) {
          const auto [box, count] = formula_.find_sources({x, y, z}, layout_.constants.data());
          all.add(count == 0 ? Sources::Box{x, y, z} : Sources::Box{with_grid(box[0]), with_grid(box[1]), box[2]});
        }
      }
    }
    return all.box;
  }

  /// kernels/remap.cl, between the definitions that it expects and the formula's body.
  std::string kernel_source() const {
    std::string text = sampler_source(how_) + rgba_function(0, layout_.image.format), loads, maps, parameters;
    for (std::size_t input = 1; input <= layout_.maps.size(); ++input) {
      text += rgba_function(input, layout_.maps[input - 1].format);
      loads += fmt::format(" const float4 map{0} = rgba{0}(load{0}(x, y, z));", input);
      maps += fmt::format(" map{0}.s0, map{0}.s1, map{0}.s2, map{0}.s3,", input);
    }
    for (std::size_t plane = 0; plane < 4 * layout_.maps.size() + 3; ++plane)
      parameters += fmt::format("float p{}, ", plane);
    text += fmt::format("#define LOAD_MAPS{}\n#define MAPS{}\n#define PLANES {}\n#define STORED s{}\n", loads, maps,
                        parameters, fmt::join(stored_components(format()), ""));
    text += fmt::format("#define FOOTPRINT_REACH {}\n", layout_.maps.empty() ? "0.5f" : "1.0f");
    return text.append(kernels::remap).append(formula_.opencl).append("}\n");
  }

  const RemapFormula& formula_;
  /// Its constants include the frame and the table.
  RemapLayout layout_;
  Sampling how_;
  /// The absolute position from which the formula counts.
  std::array<std::int32_t, 3> origin_{};
  /// As in SampleRun.
  std::array<float, 3> low_{}, high_{};
  /// The most samples that the formula takes for one pixel.
  std::int64_t samples_ = 1;
};

}  // namespace

Wire add_remap(Expansion& node, const RemapFormula& formula, RemapLayout layout) {
  if (layout.volumetric &&
      (layout.averages || layout.sampler == Sampler::nohalo || layout.sampler == Sampler::lohalo)) {
    throw Error("a remap that moves along z cannot average, or use the samplers nohalo and lohalo");
  }
  if (formula.has_texture ? layout.averages || layout.copies_unmoved : layout.format.has_value()) {
    throw Error(
        "only a remap with `source` can set `averages` or `copies_unmoved`, and only one with `pixel` a `format`");
  }
  const Region& input = layout.image.wire.bounds();
  if (formula.has_frame) {
    const std::vector<float> frame = constants_of(frame_of(input, layout.volumetric));
    layout.constants.insert(layout.constants.begin(), frame.begin(), frame.end());
  }
  layout.constants = formula.checked_constants(layout.maps.size(), std::move(layout.constants), layout.table);
  for (Reading& map : layout.maps) map = aligned_with(node, layout.image, map);
  return node.add_area<RemapOp>(formula, std::move(layout));
}

}  // namespace kiln
