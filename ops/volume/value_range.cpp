#include "ops/volume/value_range.hpp"

#include "kernels/value_range.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::volume {
namespace {

/// Finds the range of each short column of samples, so that little is left for the host to look at.
/// Each band of the input gives two rows, counted from 0: its least values, and then its greatest.
class ColumnRanges : public AreaOp {
public:
  static constexpr std::int64_t rows = 64;

  explicit ColumnRanges(Reading input) : input_(std::move(input)) {}

  AreaLayout layout() const override {
    Region bounds = input_.wire.bounds();
    bounds.y = 0;
    bounds.height = 2 * ((bounds.height + rows - 1) / rows);
    return {.inputs = {input_},
            .outputs = {{bounds, {.colours = input_.format.channels(), .light = Light::data}, {}}},
            .work = rows};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Region& all = input_.wire.bounds();
    Region bands = output;
    bands.y = all.y + output.y / 2 * rows;
    bands.height = std::min(all.y + (output.bottom() + 1) / 2 * rows, all.bottom()) - bands.y;
    return bands;
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const std::size_t samples = out.row_floats();
    // For the row of a pair that falls in another job.
    float* unwanted = job.scratch(samples).data();
    const auto row = [&](std::int64_t y) {
      return y < out.region.y || y >= out.region.bottom() ? unwanted : out.row(y);
    };
    for (std::int64_t y = out.region.y / 2 * 2; y < out.region.bottom(); y += 2) {
      float *low = row(y), *high = row(y + 1);
      std::fill_n(low, samples, ValueRange{}.low);
      std::fill_n(high, samples, ValueRange{}.high);
      const Region band = needs(0, {.y = y, .height = 2});
      for (std::int64_t line = band.y; line < band.bottom(); ++line) {
        widen(job.simd(), low, high, job.input().row(line), samples);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region(), &all = input_.wire.bounds();
    job.launch({.source = kernels::value_range,
                .kernel = "column_ranges",
                .items = {region.width, region.height / 2 + 1, region.depth}},
               {static_cast<int>(all.y), static_cast<int>(all.bottom()), static_cast<int>(rows)});
  }

private:
  static void widen(Simd simd, float* low, float* high, const float* row, std::size_t samples) {
    vectorised(simd, [=]<class F>() {
      for_each_vector<F>(samples, [=](std::size_t i, std::size_t n) {
        // An infinity becomes NaN, which neither `min` nor `max` takes from its second argument.
        const F sample = F::load(row + i, n), finite = sample + 0 * sample;
        min(F::load(low + i, n), finite).store(low + i, n);
        max(F::load(high + i, n), finite).store(high + i, n);
      });
    });
  }

  Reading input_;
};

/// Folds the rows of ColumnRanges into one pair.
struct ColumnExtremes {
  std::vector<float> lows, highs;

  void add_row(const ConstPixels& band, std::int64_t y, std::int64_t z) {
    const std::span row{reinterpret_cast<const float*>(band.row(y, z)), band.row_bytes() / sizeof(float)};
    lows.resize(row.size(), ValueRange{}.low);
    highs.resize(row.size(), ValueRange{}.high);
    if (y % 2 == 0) {
      std::ranges::transform(lows, row, lows.begin(), [](float a, float b) { return std::min(a, b); });
    } else {
      std::ranges::transform(highs, row, highs.begin(), [](float a, float b) { return std::max(a, b); });
    }
  }
};

}  // namespace

std::vector<ValueRange> channel_ranges(Expansion& node, const Reading& image) {
  std::vector<ValueRange> ranges(image.format.colours);
  if (image.wire.bounds().empty()) return ranges;
  const Wire columns = node.add_area<ColumnRanges>(image);
  ColumnExtremes extremes;
  node.scan(columns, columns.format(), [&](std::size_t /*level*/, const ConstPixels& band) {
    for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
      for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) extremes.add_row(band, y, z);
    }
  });
  for (std::size_t pixel = 0; pixel < extremes.lows.size(); pixel += image.format.channels()) {
    for (std::size_t c = 0; c < ranges.size(); ++c) {
      ranges[c] = {std::min(ranges[c].low, extremes.lows[pixel + c]),
                   std::max(ranges[c].high, extremes.highs[pixel + c])};
    }
  }
  return ranges;
}

ValueRange enclosing(const std::vector<ValueRange>& ranges) {
  ValueRange all;
  for (const ValueRange& range : ranges) all = {std::min(all.low, range.low), std::max(all.high, range.high)};
  return all;
}

}  // namespace kiln::volume
