#include "ops/histogram/cell_curves.hpp"

#include "kernels/apply_curves.hpp"
#include "kernels/cell_grid.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiln::histogram {
namespace {

constexpr int curve_levels = CellCurves::levels;

/// A level maps to the share of the samples below it, with half of its own. The halves beyond the first level and the
/// last are left out, so that black stays black, white stays white, and an even histogram changes nothing.
void equalise(Counts counts, double limit, std::span<float> curve) {
  const auto samples = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  const double per_mean = samples > 0 ? curve_levels / samples : 0;
  std::array<double, curve_levels> heights{};
  std::ranges::transform(counts, heights.begin(),
                         [&](std::uint64_t count) { return std::min(static_cast<double>(count) * per_mean, limit); });
  const double spread = std::max(1 - std::reduce(heights.begin(), heights.end()) / curve_levels, 0.0);
  std::array<double, curve_levels> below{};
  for (int level = 1; level < curve_levels; ++level) {
    below[level] = below[level - 1] + ((heights[level - 1] + heights[level]) / 2 + spread);
  }
  std::ranges::transform(below, curve.begin(), [scale = 1 / below.back()](double sum) { return sum * scale; });
}

float blend(float a, float b, float share_of_b) { return a + (b - a) * share_of_b; }

/// Where the levels of a channel lie. kernels/apply_curves.cl has the same struct.
struct Levels {
  float first, last, per_unit;
};

using ChannelLevels = std::array<Levels, 4>;

ChannelLevels levels_of(const CellCurves& curves) {
  ChannelLevels all{};
  std::ranges::transform(curves.bins, all.begin(), [](const Bins& bins) {
    return Levels{bins.first, bins.level(curve_levels - 1), bins.half_steps_per_unit() / 2};
  });
  return all;
}

class ApplyCurves : public AreaOp {
public:
  ApplyCurves(Reading image, const CellGrid& grid, const Summary& curves)
      : image_(std::move(image)), grid_(grid), curves_(curves) {
    const double full_scale = image_.format.is_data() ? full_scale_of(image_.wire.info()) : 0;
    white_ = full_scale > 0 ? full_scale : 1;
  }

  AreaLayout layout() const override {
    constexpr double work_per_sample = 60, work_per_blended_level = 3;
    Metadata metadata = image_.wire.metadata();
    if (image_.format.is_data()) {
      metadata.full_scale = white_;
      metadata.overshoot = 0;
    }
    return {.inputs = {image_},
            .outputs = {{image_.wire.bounds(), image_.format, std::move(metadata)}},
            .work = work_per_sample + work_per_blended_level * curve_levels * grid_.x.cells_per_pixel,
            .summaries = {curves_}};
  }

  /// The curves are first blended along y and z for a whole row, which leaves two for each pixel to look up.
  void process(Job& job) const override {
    const auto& curves = std::any_cast<const CellCurves&>(job.summary());
    const ChannelLevels levels = levels_of(curves);
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    std::vector<CellAxis::Neighbours> columns;
    for (std::int64_t x = out.region.x; x < out.region.right(); ++x) columns.push_back(grid_.x.neighbours_of(x));
    const int first_column = columns.front().before;
    const std::span<float> row_curves = job.scratch((columns.back().after + 1 - first_column) * cell_floats());

    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      blend_row(curves, first_column, y, out.region.z, row_curves);
      const float* from = in.row(y);
      float* to = out.row(y);
      for (const CellAxis::Neighbours& x : columns) {
        map_pixel(from, to, [&](float sample, int channel) {
          const auto curve = [&](int column) {
            return &row_curves[(column - first_column) * cell_floats() + channel * curve_levels];
          };
          return mapped(sample, levels[channel], curve(x.before), curve(x.after), x.share_of_after);
        });
        from += in.channels;
        to += in.channels;
      }
    }
  }

  void cl_process(ClJob& job) const override {
    static const std::string source = std::string{kernels::cell_grid}.append(kernels::apply_curves);
    const auto& curves = std::any_cast<const CellCurves&>(job.summary());
    const Region region = job.region();
    const std::size_t first =
        grid_.index(0, grid_.y.neighbours_of(region.y).before, grid_.z.neighbours_of(region.z).before);
    const std::size_t end = grid_.index(grid_.x.cells, grid_.y.neighbours_of(region.bottom() - 1).after,
                                        grid_.z.neighbours_of(region.back() - 1).after);
    const auto needed = std::span{curves.shares}.subspan(first * cell_floats(), (end - first) * cell_floats());
    job.launch({.source = source,
                .kernel = "apply_curves",
                .defines = {{"LEVELS", curve_levels}, {"CURVES", curves_per_cell()}, {"RGB", is_rgb() ? 1 : 0}},
                .items = {region.width, region.height, region.depth}},
               {job.upload(std::as_bytes(needed)), static_cast<int>(first), grid_, levels_of(curves),
                static_cast<float>(white_)});
  }

private:
  bool is_rgb() const { return !image_.format.is_data() && image_.format.colours == 3; }
  int curves_per_cell() const { return is_rgb() ? 1 : image_.format.colours; }
  std::size_t cell_floats() const { return std::size_t{curve_levels} * curves_per_cell(); }

  void blend_row(const CellCurves& curves, int first_column, std::int64_t row, std::int64_t slice,
                 std::span<float> blended) const {
    const CellAxis::Neighbours y = grid_.y.neighbours_of(row), z = grid_.z.neighbours_of(slice);
    const auto cells = [&](int cell_row, int layer) {
      return &curves.shares[grid_.index(first_column, cell_row, layer) * cell_floats()];
    };
    const float *front_above = cells(y.before, z.before), *front_below = cells(y.after, z.before);
    const float *back_above = cells(y.before, z.after), *back_below = cells(y.after, z.after);
    for (std::size_t i = 0; i < blended.size(); ++i) {
      blended[i] = blend(blend(front_above[i], front_below[i], y.share_of_after),
                         blend(back_above[i], back_below[i], y.share_of_after), z.share_of_after);
    }
  }

  /// A curve is straight between its levels, and goes on with a slope of 1 beyond them.
  float mapped(float sample, const Levels& levels, const float* left, const float* right, float share_of_right) const {
    if (levels.per_unit == 0 || std::isnan(sample)) return sample;
    const float inside = std::clamp(sample, levels.first, levels.last);
    const float position = std::min((inside - levels.first) * levels.per_unit, float{curve_levels - 1});
    const int level = std::min(static_cast<int>(position), curve_levels - 2);
    const float share =
        blend(blend(left[level], right[level], share_of_right),
              blend(left[level + 1], right[level + 1], share_of_right), position - static_cast<float>(level));
    return share * static_cast<float>(white_) + (sample - inside);
  }

  template <class Map>
  void map_pixel(const float* from, float* to, const Map& map) const {
    const int colours = image_.format.colours;
    if (is_rgb()) {
      const float value = std::max({from[0], from[1], from[2]});
      const bool has_gain = value >= std::numeric_limits<float>::min() && value < 1;
      const float gain = has_gain && !std::isnan(from[1] + from[2]) ? map(value, 0) / value : 1;
      for (int c = 0; c < colours; ++c) to[c] = from[c] * gain;
    } else {
      for (int c = 0; c < colours; ++c) to[c] = map(from[c], c);
    }
    if (image_.format.has_alpha()) to[colours] = from[colours];
  }

  Reading image_;
  CellGrid grid_;
  Summary curves_;
  double white_;
};

}  // namespace

CellCurves equalising_curves(const Histograms& histograms, double limit) {
  constexpr std::size_t curves_per_task = 256;
  CellCurves curves{histograms.bins, std::vector<float>(histograms.counts.size())};
  const std::size_t task_length = curves_per_task * curve_levels;
  parallel_for(divide_up(std::ssize(curves.shares), task_length), [&](std::size_t task) {
    const std::size_t end = std::min((task + 1) * task_length, curves.shares.size());
    for (std::size_t start = task * task_length; start < end; start += curve_levels) {
      equalise(Counts{histograms.counts}.subspan(start, curve_levels), limit,
               std::span{curves.shares}.subspan(start, curve_levels));
    }
  });
  return curves;
}

Wire apply_curves(Expansion& node, const Reading& image, const CellGrid& grid, const Summary& curves) {
  return node.add_area<ApplyCurves>(Reading{image.wire, image.format, Edge::clamp}, grid, curves);
}

}  // namespace kiln::histogram
