#include "kernels/remap.hpp"
#include "engine/shapes/arguments.hpp"
#include "engine/shapes/sampler_code.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>

#include <bit>
#include <cmath>

namespace kiln {
namespace {

using detail::FloatInterval;

bool is_bounded(const Interval& axis) { return axis.start > -Region::limit && axis.end() < Region::limit; }

Frame<Constant> frame_of(const Region& bounds, bool volumetric) {
  if (!bounds.bounded()) throw Error("its input has no edges, and so no middle: crop that first");
  const auto middle = [](std::int64_t length) { return static_cast<double>(length - 1) / 2; };
  const std::int64_t shortest = std::min({bounds.width, bounds.height, volumetric ? bounds.depth : bounds.width});
  return {.size = {bounds.width, bounds.height, volumetric ? bounds.depth : 0},
          .middle = {middle(bounds.width), middle(bounds.height), volumetric ? middle(bounds.depth) : 0},
          .radius = static_cast<double>(shortest) / 2};
}

Edge folding_of(const Reading& image) {
  const Region& bounds = image.wire.bounds();
  const bool repeats = (image.edge == Edge::loop || image.edge == Edge::mirror) && bounds.bounded() && !bounds.empty();
  return repeats ? image.edge : Edge::clamp;
}

/// `Metadata::overshoot` after sampling, from the greatest sum of the weights' magnitudes along one axis.
double overshoot_after(const Sampling& how, double before) {
  const double along_axis = how.sampler == Sampler::cubic ? 13.0 / 12 : how.sampler == Sampler::catmull_rom ? 1.25 : 1;
  const double magnitude = std::pow(along_axis, how.volumetric ? 3 : 2);
  return before * magnitude + (magnitude - 1) / 2;
}

/// The area op that runs a remap formula.
class RemapOp final : public AreaOp {
public:
  RemapOp(const RemapFormula& formula, RemapLayout layout)
      : formula_(formula),
        layout_(std::move(layout)),
        how_{layout_.sampler, layout_.averages, layout_.volumetric, folding_of(layout_.image)} {
    const Axes bounds = axes_of(layout_.image.wire.bounds());
    for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
      const Interval& side = bounds.at(axis);
      origin_.at(axis) = is_bounded(side) ? static_cast<int>(side.start) : 0;
      // Where the image repeats, a place beyond the limits makes its tile need the whole axis. So those lie further
      // out.
      constexpr std::int64_t margins_per_side = 16;
      const std::int64_t margin = how_.reach() + 2 + (how_.folding != Edge::clamp ? side.length / margins_per_side : 0);
      limits_.at(axis) = static_cast<float>(std::max(side.start - origin_.at(axis) - margin, -Region::limit));
      limits_.at(axis + 3) = static_cast<float>(std::min(side.end() - 1 - origin_.at(axis) + margin, Region::limit));
    }
  }

  AreaLayout layout() const override {
    const Reading& image = layout_.image;
    AreaLayout area{
        .inputs = {image}, .outputs = {{bounds(), image.format, image.wire.metadata()}}, .volumetric = how_.volumetric};
    area.inputs.insert(area.inputs.end(), layout_.maps.begin(), layout_.maps.end());
    area.work = work_per_sample();
    ImageInfo& output = area.outputs.front();
    if (output.format.is_data()) output.metadata.overshoot = overshoot_after(how_, output.metadata.overshoot);
    if (only_moves_samples()) {
      area.only_moves_samples = true;
      const Format& stored = image.wire.format();
      area.inputs.front().format = stored.working(stored.light, stored.alpha);
      output.format = stored;
    }
    return area;
  }

  Region needs(std::size_t input, const Region& output) const override {
    if (input > 0 || output.empty()) return output;
    // All of the output most likely needs all of the input, so it is not worth the time to ask the formula.
    const FloatInterval anywhere = FloatInterval::unknown();
    const RemapFormula::Box sources = output.contains(enclosing(bounds(), layout_.image.wire.bounds()))
                                          ? RemapFormula::Box{anywhere, anywhere, anywhere}
                                          : sources_of(output);
    Axes needed = axes_of(output);
    for (std::size_t axis = 0; axis < moving_axes(); ++axis) {
      const float low = limits_.at(axis), high = limits_.at(axis + 3);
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
    constexpr std::int64_t longest_run = 256;
    const Floats& out = job.output();
    const auto new_planes = [&](auto& planes) {
      for (float*& plane : planes) plane = plane_of(longest_run, job);
    };
    SampleRun samples{.how = how_, .image = job.input(), .limits = limits_.data()};
    samples.image.region = counted_from_origin(samples.image.region);
    new_planes(samples.at);
    new_planes(samples.results);
    if (how_.averages) std::ranges::for_each(samples.sides, new_planes);

    std::vector<RgbaPlanes> maps;
    std::vector<const float*> arguments;
    for (const Reading& map : layout_.maps) {
      const RgbaPlanes& planes = maps.emplace_back(map.format, longest_run, job);
      arguments.insert(arguments.end(), {planes[0], planes[1], planes[2], planes[3]});
    }
    const PositionPlanes position{longest_run, job};
    arguments.insert(arguments.end(), {position[0], position[1], position[2]});
    const Formula::Span span = formula_.spans.at(static_cast<std::size_t>(job.simd()));
    const SampleLoops loops = sample_loops(job.simd());

    const auto compute = [&](const Region& run) {
      const auto find_sources = [&](const std::array<float, 2>& shift, const std::array<float*, 3>& sources) {
        position.fill(counted_from_origin(run), shift);
        span(arguments.data(), sources.data(), layout_.constants.data(), run.width);
      };
      for (std::size_t i = 0; i < maps.size(); ++i)
        maps[i].fill(0, job.input(i + 1).at(run.x, run.y, run.z), run.width);
      find_sources({0, 0}, samples.at);
      constexpr std::array<std::array<float, 2>, 4> sides{{{0.5f, 0}, {-0.5f, 0}, {0, 0.5f}, {0, -0.5f}}};
      for (std::size_t i = 0; how_.averages && i < sides.size(); ++i) find_sources(sides.at(i), samples.sides.at(i));
      samples.count = run.width;
      sample_run(samples, job.simd());
      loops.interleave(samples.results.data(), out.at(run.x, run.y, run.z), out.channels, run.width);
    };
    // Going down a strip keeps what neighbouring rows read in the cache, at any angle.
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t x = out.region.x; x < out.region.right(); x += longest_run) {
        for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
          compute({x, y, z, std::min(longest_run, out.region.right() - x), 1, 1});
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
              .defines = {{"AVERAGES", how_.averages ? 1 : 0}, {"VOLUMETRIC", how_.volumetric ? 1 : 0}, {"ROWS", rows}},
              .items = {out.width, divide_up(out.height, rows), out.depth}};
    };
    const ClLaunch plain = with_rows(1);
    // Several rows for each work-item pay only if a pixel is little work.
    constexpr std::int64_t light_rows = 4;
    constexpr double light_work = 200;
    ClLaunch tuned = with_rows(how_.sampler <= Sampler::linear && work_per_sample() < light_work ? light_rows : 1);
    // A group of a few rows reads whole cache lines at most angles, and writes them even for one channel.
    tuned.group = {32, 4, 1};
    job.launch(
        job.suits(tuned, 0) ? tuned : plain,
        {job.table(std::as_bytes(std::span{layout_.constants})), std::array{origin_[0], origin_[1], origin_[2], 0},
         std::array{limits_[0], limits_[1], limits_[2], 0.0f}, std::array{limits_[3], limits_[4], limits_[5], 0.0f}});
  }

private:
  Region bounds() const { return layout_.bounds.value_or(layout_.image.wire.bounds()); }
  std::size_t moving_axes() const { return how_.volumetric ? 3 : 2; }

  double work_per_sample() const {
    constexpr std::array sampler_work{4.0, 12.0, 60.0, 450.0, 40.0};
    constexpr double averaging_work = 100, calls_for_average = 5;
    return formula_.operations(layout_.constants) * (how_.averages ? calls_for_average : 1) /
               layout_.image.format.channels() +
           sampler_work.at(static_cast<std::size_t>(how_.sampler)) * (how_.volumetric ? 3 : 1) +
           (how_.averages ? averaging_work : 0);
  }

  /// Whether each pixel is a copy of a stored one, or zero.
  bool only_moves_samples() const {
    const Reading& image = layout_.image;
    const Format& stored = image.wire.format();
    return how_.sampler == Sampler::nearest && !how_.averages && layout_.maps.empty() && image.edge != Edge::white &&
           image.edge != Edge::black && stored.colours == image.format.colours &&
           stored.has_alpha() == image.format.has_alpha() && stored.is_data() == image.format.is_data();
  }

  Region counted_from_origin(Region region) const {
    region.x -= origin_[0];
    region.y -= origin_[1];
    region.z = how_.volumetric ? region.z - origin_[2] : 0;
    return region;
  }

  /// A box around the sources of a part of the output.
  ///
  /// Interval arithmetic is looser the wider its intervals are, so the part is cut into cells. Their sides are powers
  /// of two, on one grid. The cells of a smaller part then lie within those of a larger, and so does the answer.
  RemapFormula::Box sources_of(const Region& output) const {
    constexpr std::uint64_t shortest_side = 16;
    const std::int64_t most_cells = how_.volumetric ? 4 : 8;
    const auto cells_along = [&](const Interval& axis) {
      const auto side = static_cast<std::int64_t>(
          std::bit_ceil(std::max<std::uint64_t>(divide_up(axis.length, most_cells), shortest_side)));
      std::vector<FloatInterval> cells;
      for (std::int64_t first = axis.start, end = 0; first < axis.end(); first = end) {
        end = std::min((first & -side) + side, axis.end());
        cells.emplace_back(static_cast<float>(first), static_cast<float>(end - 1));
      }
      return cells;
    };
    Axes part = axes_of(counted_from_origin(output));
    if (!how_.volumetric) part[2].length = 1;
    const std::array cells{cells_along(part[0]), cells_along(part[1]), cells_along(part[2])};

    std::optional<RemapFormula::Box> all;
    for (const FloatInterval& z : cells[2]) {
      for (const FloatInterval& y : cells[1]) {
        for (const FloatInterval& x : cells[0]) {
          const RemapFormula::Box box = formula_.sources_of({x, y, z}, layout_.constants.data());
          all = all ? RemapFormula::Box{either((*all)[0], box[0]), either((*all)[1], box[1]), either((*all)[2], box[2])}
                    : box;
        }
      }
    }
    return all.value();
  }

  /// kernels/remap.cl, between the definitions that it expects and the sampler's body.
  std::string kernel_source() const {
    std::string text = "#pragma OPENCL FP_CONTRACT OFF\n", loads, arguments, parameters;
    for (std::size_t input = 1; input <= layout_.maps.size(); ++input) {
      text += rgba_function(input, layout_.maps[input - 1].format);
      loads += fmt::format(" const float4 map{0} = rgba{0}(load{0}(x, y, z));", input);
      arguments += fmt::format(" map{0}.s0, map{0}.s1, map{0}.s2, map{0}.s3,", input);
    }
    for (std::size_t plane = 0; plane < 4 * layout_.maps.size() + 3; ++plane)
      parameters += fmt::format("float p{}, ", plane);
    const int channels = layout_.image.format.channels();
    text += fmt::format(
        "#define LOAD_MAPS{}\n#define MAPS{}\n#define STORED s{:.{}}\n#define padded(p) (float4)(p{:.{}})\n", loads,
        arguments, "0123", channels, ", 0, 0, 0", 3 * (4 - channels));
    text += fmt::format("static inline float4 source({}__global const float* restrict k) {{\n{}}}\n", parameters,
                        formula_.opencl);
    return text.append(kernels::remap).append(sampler_source(how_)).append("}\n");
  }

  const RemapFormula& formula_;
  /// Its constants include the frame and the table.
  RemapLayout layout_;
  Sampling how_;
  /// The absolute position from which the formula counts.
  std::array<std::int32_t, 3> origin_{};
  /// The floats of a SamplingLimits.
  std::array<float, 6> limits_{};
};

}  // namespace

Wire add_remap(Expansion& node, const RemapFormula& formula, RemapLayout layout) {
  if (layout.volumetric && (layout.averages || layout.sampler == Sampler::nohalo)) {
    throw Error("a remap that moves along z cannot average, or use the sampler nohalo");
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
