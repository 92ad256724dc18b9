#include "ops/volume/value_range.hpp"

#include "engine/divide_up.hpp"
#include "kernels/value_range.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::volume {
namespace {

/// Finds the range of each short column of pixels, as two channels, so that little is left for the host to look at.
class ColumnRanges : public AreaOp {
public:
  static constexpr std::int64_t rows = 64;

  explicit ColumnRanges(Reading input) : input_(std::move(input)) {}

  AreaLayout layout() const override {
    Region bounds = input_.wire.bounds();
    bounds.height = divide_up(bounds.height, rows);
    return {.inputs = {input_},
            .outputs = {{bounds, {.colours = 2, .light = Light::data}, {}}},
            .work = static_cast<double>(rows * input_.format.colours)};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Region& all = input_.wire.bounds();
    Region columns = output;
    columns.y = all.y + (output.y - all.y) * rows;
    columns.height = std::min(output.height * rows, all.bottom() - columns.y);
    return columns;
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const std::size_t samples = in.row_floats();
    const std::span<float> scratch = job.scratch(2 * samples), low = scratch.first(samples),
                           high = scratch.last(samples);
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      std::fill(low.begin(), low.end(), ValueRange{}.low);
      std::fill(high.begin(), high.end(), ValueRange{}.high);
      const Region columns = needs(0, {.y = y, .height = 1});
      for (std::int64_t row = columns.y; row < columns.bottom(); ++row) widen(low, high, in.row(row));
      for (std::int64_t x = 0; x < out.region.width; ++x) {
        const float *lows = &low[x * in.channels], *highs = &high[x * in.channels];
        out.row(y)[2 * x] = *std::min_element(lows, lows + input_.format.colours);
        out.row(y)[2 * x + 1] = *std::max_element(highs, highs + input_.format.colours);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region(), &all = input_.wire.bounds();
    job.launch(
        {.source = kernels::value_range,
         .kernel = "column_ranges",
         .items = {region.width, region.height, region.depth}},
        {static_cast<int>(all.y), static_cast<int>(all.bottom()), static_cast<int>(rows), input_.format.colours});
  }

private:
  static void widen(std::span<float> low, std::span<float> high, const float* row) {
    for (std::size_t i = 0; i < low.size(); ++i) {
      // An infinity becomes NaN, which fails both comparisons.
      const float value = row[i] + 0 * row[i];
      low[i] = value < low[i] ? value : low[i];
      high[i] = value > high[i] ? value : high[i];
    }
  }

  Reading input_;
};

}  // namespace

ValueRange value_range(Expansion& node, const Reading& image) {
  ValueRange range;
  if (image.wire.bounds().empty()) return range;
  const Wire columns = node.add_area<ColumnRanges>(image);
  node.scan(columns, columns.format(), [&](std::size_t /*level*/, const ConstPixels& band) {
    for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
      for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
        const auto* pairs = reinterpret_cast<const float*>(band.row(y, z));
        for (std::int64_t x = 0; x < band.region.width; ++x) {
          range = {std::min(range.low, pairs[2 * x]), std::max(range.high, pairs[2 * x + 1])};
        }
      }
    }
  });
  return range;
}

}  // namespace kiln::volume
