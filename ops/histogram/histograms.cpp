#include "ops/histogram/histograms.hpp"

#include "kernels/cell_grid.hpp"
#include "kernels/count_samples.hpp"
#include "ops/histogram/tally.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <mutex>

namespace kiln::histogram {
namespace {

constexpr std::size_t most_channels = 4;
using ChannelRanges = std::array<Range, most_channels>;

/// The pixels of a job that lie in one cell, along one axis.
struct CellPart {
  int cell;
  Interval pixels;
};

std::vector<CellPart> cell_parts(const CellAxis& axis, const Interval& pixels) {
  std::vector<CellPart> parts;
  for (std::int64_t pixel = pixels.start; pixel < pixels.end(); ++pixel) {
    const int cell = axis.cell_of(pixel);
    if (parts.empty() || parts.back().cell != cell) parts.push_back({cell, {pixel, 0}});
    ++parts.back().pixels.length;
  }
  return parts;
}

/// The cells that hold some pixels, along one axis.
Interval cells_over(const CellAxis& axis, const Interval& pixels) {
  return Interval::between(axis.cell_of(pixels.start), axis.cell_of(pixels.last()) + 1);
}

/// The struct `Bins` of kernels/count_samples.cl.
struct KernelBins {
  std::array<float, most_channels> first, half_steps_per_unit, most_half_steps;
  std::int32_t edge_stride, channel_stride, cell_stride;
};

/// The launch of `count_samples`. A GPU counts the commonest bins in local memory.
ClLaunch count_launch(ClJob& job) {
  constexpr std::int64_t rows_per_item = 128, local_slots = 4096, bytes_per_slot = 2 * sizeof(std::uint32_t);
  static const std::string source = std::string{kernels::cell_grid}.append(kernels::count_samples);
  const Region region = job.region();
  const auto with_slots = [&](std::int64_t slots) {
    return ClLaunch{.source = source,
                    .kernel = "count_samples",
                    .defines = {{"ROWS", rows_per_item}, {"SLOTS", slots}},
                    .items = {region.width, divide_up(region.height, rows_per_item), region.depth}};
  };
  ClLaunch tuned = with_slots(local_slots);
  tuned.group = {64, 4, 1};
  return job.suits(tuned, local_slots * bytes_per_slot) ? tuned : with_slots(0);
}

/// Another kernel of the same program.
ClLaunch helper_launch(const ClLaunch& count, std::string_view kernel, std::size_t items) {
  return {count.source, kernel, count.defines, {static_cast<std::int64_t>(items), 1, 1}};
}

/// One run of a Counting. If the bins depend on the range, that is each job's second input.
class Counter final : public Accumulator {
public:
  explicit Counter(const Counting& counting) : counting_(counting) {}

  void process(Job& job) override {
    prepare([&] {
      ChannelRanges ranges;
      for (int c = 0; c < channels(); ++c) ranges.at(c) = {job.input(1).row(0)[c], job.input(1).row(1)[c]};
      return ranges;
    });
    const CellGrid& grid = counting_.grid;
    const Axes axes = axes_of(job.region());
    const std::vector<CellPart> columns = cell_parts(grid.x, axes[0]), rows = cell_parts(grid.y, axes[1]);
    Tally tally{job, histograms_.stride};
    for (const CellPart& z : cell_parts(grid.z, axes[2])) {
      for (const CellPart& y : rows) {
        for (const CellPart& x : columns) {
          count_cell(tally, region_of({x.pixels, y.pixels, z.pixels}), grid.index(x.cell, y.cell, z.cell));
        }
      }
    }
  }

  void cl_process(ClJob& job) override {
    const ClLaunch count = count_launch(job);
    prepare([&] {
      ChannelRanges ranges;
      const ClBuffer buffer = job.scratch(sizeof ranges);
      job.launch(helper_launch(count, "copy_ranges", 1), {buffer});
      job.download(buffer, std::as_writable_bytes(std::span{ranges}.first(channels())));
      return ranges;
    });
    const CellGrid& grid = counting_.grid;
    const Axes axes = axes_of(job.region());
    const Region cells =
        region_of({cells_over(grid.x, axes[0]), cells_over(grid.y, axes[1]), cells_over(grid.z, axes[2])});
    std::vector<std::uint32_t> counts(histograms_.start_of(0, cells.pixels()));
    const ClBuffer buffer = job.scratch(std::span{counts}.size_bytes());
    const auto [bins, edges] = bins_for_kernel();
    job.launch(helper_launch(count, "clear_counts", counts.size()), {buffer, static_cast<int>(counts.size())});
    job.launch(count, {buffer, grid, bins, edges.empty() ? buffer : job.upload(std::as_bytes(std::span{edges}))});
    job.download(buffer, std::as_writable_bytes(std::span{counts}));

    const std::size_t row_length = histograms_.start_of(0, cells.width);
    for (std::int64_t row = 0; row < cells.height * cells.depth; ++row) {
      const std::size_t cell = grid.index(cells.x, cells.y + row % cells.height, cells.z + row / cells.height);
      add(histograms_.start_of(0, cell), std::span{counts}.subspan(row * row_length, row_length));
    }
  }

  std::any finish() override {
    prepare([] { return ChannelRanges{}; });  // An empty image has had no job.
    return counting_.conclude(histograms_);
  }

  std::size_t bytes() const override { return counting_.summary_bytes; }

private:
  int channels() const { return counting_.samples.format.channels(); }

  /// The first call settles the bins. It calls `find_ranges` only if they depend on those.
  void prepare(const std::function<ChannelRanges()>& find_ranges) {
    const std::scoped_lock lock{mutex_};
    std::vector<Bins>& bins = histograms_.bins;
    if (!bins.empty()) return;
    const int count = counting_.pooled ? 1 : channels();
    if (const auto* bins_of = std::get_if<BinsOfRange>(&counting_.binning)) {
      ChannelRanges ranges = find_ranges();
      for (int c = count; c < channels(); ++c) {
        ranges[0] = {std::min(ranges[0].least, ranges.at(c).least),
                     std::max(ranges[0].greatest, ranges.at(c).greatest)};
      }
      std::ranges::transform(std::span{ranges}.first(count), std::back_inserter(bins), *bins_of);
    } else {
      bins.assign(count, std::get<Bins>(counting_.binning));
    }
    histograms_.stride = std::ranges::max_element(bins, {}, &Bins::count)->count;
    histograms_.counts.resize(histograms_.start_of(0, counting_.grid.size()));
  }

  void count_cell(Tally& tally, const Region& part, std::size_t cell) {
    for (int c = 0; c < std::ssize(histograms_.bins); ++c) {
      const Tally::Run run = tally.count(part, counting_.pooled ? std::nullopt : std::optional{c}, histograms_.bins[c]);
      add(histograms_.start_of(c, cell) + run.first_bin, run.counts);
    }
  }

  void add(std::size_t first, std::span<const std::uint32_t> counts) {
    const std::scoped_lock lock{mutex_};
    std::uint64_t* const totals = histograms_.counts.data() + first;
    std::transform(counts.begin(), counts.end(), totals, totals, std::plus{});
  }

  /// The second holds the edges of each channel in turn.
  std::pair<KernelBins, std::vector<float>> bins_for_kernel() const {
    KernelBins all{.edge_stride = static_cast<std::int32_t>(histograms_.bins.front().edges.size()),
                   .channel_stride = static_cast<std::int32_t>(counting_.pooled ? 0 : histograms_.stride),
                   .cell_stride = static_cast<std::int32_t>(histograms_.start_of(0, 1))};
    std::vector<float> edges;
    for (int c = 0; c < channels(); ++c) {
      const Bins& bins = histograms_.bins[counting_.pooled ? 0 : c];
      all.first.at(c) = bins.first;
      all.half_steps_per_unit.at(c) = bins.half_steps_per_unit();
      all.most_half_steps.at(c) = static_cast<float>(2 * bins.last_level());
      edges.insert(edges.end(), bins.edges.begin(), bins.edges.end());
    }
    return {all, std::move(edges)};
  }

  const Counting& counting_;
  std::mutex mutex_;
  Histograms histograms_;
};

class CountSamples final : public ReductionOp {
public:
  CountSamples(Counting counting, std::optional<Wire> ranges)
      : counting_(std::move(counting)), ranges_(std::move(ranges)) {}

  ReductionLayout layout() const override {
    // A device's job does at most 10^11 operations, so with this figure its counts fit in 32 bits.
    constexpr double work_per_sample = 24;
    ReductionLayout layout{.inputs = {counting_.samples}, .work = work_per_sample, .volumetric = true};
    if (ranges_) layout.inputs.push_back({*ranges_, ranges_->format()});
    if (counting_.grid.size() > 1) declare_memory(layout);
    return layout;
  }

  Region needs(std::size_t input, const Region& part) const override { return input == 0 ? part : ranges_->bounds(); }

  std::unique_ptr<Accumulator> start() const override { return std::make_unique<Counter>(counting_); }

private:
  /// The histograms of one cell are small, but there may be very many cells.
  void declare_memory(ReductionLayout& layout) const {
    const auto* bins_of = std::get_if<BinsOfRange>(&counting_.binning);
    const int bins = bins_of != nullptr ? (*bins_of)({}).count : std::get<Bins>(counting_.binning).count;
    const std::size_t counters = counting_.grid.size() * counting_.samples.format.channels() * bins;
    layout.state_bytes = counters * sizeof(std::uint64_t) + counting_.summary_bytes;
    layout.device_scratch_bytes = counters * sizeof(std::uint32_t) / counting_.samples.wire.bounds().pixels();
  }

  Counting counting_;
  std::optional<Wire> ranges_;
};

/// Replaces the colour of clear pixels, which nobody sees and files fill with anything.
struct UnlessClear {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F instead) {
    return where(in.a > 0, in, Rgba<F>{instead, instead, instead, instead});
  }
};

/// The same samples without alpha. Those of clear pixels are NaN.
Reading visible_samples(Expansion& node, const Reading& image) {
  if (!image.format.has_alpha()) return image;
  const Format colours{.colours = image.format.colours, .light = Light::data};
  const float nan = std::numeric_limits<float>::quiet_NaN();
  return {node.add_point(formula_of<UnlessClear>(), {{image}, colours, {nan}}), colours};
}

}  // namespace

Summary add_histograms(Expansion& node, Counting counting) {
  counting.samples = visible_samples(node, counting.samples);
  // No pixel beyond the edge is counted, and clamping is the rule that costs a kernel least.
  counting.samples.edge = Edge::clamp;
  std::optional<Wire> ranges;
  if (std::holds_alternative<BinsOfRange>(counting.binning)) {
    ranges = node.add_reduction({.fold = Reduction::Fold::range, .values = counting.samples});
  }
  return node.add_summary(std::make_shared<CountSamples>(std::move(counting), std::move(ranges)));
}

}  // namespace kiln::histogram
