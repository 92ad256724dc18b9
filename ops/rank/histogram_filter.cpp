// The part of HistogramFilter that plans, and that launches kernels.

#include "ops/rank/histogram_filter.hpp"

#include "kernels/percentile_histogram.hpp"
#include "kernels/percentile_keys.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace kiln::rank {
namespace {

ClLaunch histogram_kernel(std::string_view name, const std::array<std::int64_t, 3>& items) {
  static const std::string source = std::string{kernels::percentile_keys}.append(kernels::percentile_histogram);
  return {.source = source,
          .kernel = name,
          .defines = {{"BINS", HistogramFilter::bins}, {"COLUMN_BITS", HistogramFilter::column_bits}},
          .items = items};
}

template <class Item>
ClBuffer upload(ClJob& job, const std::vector<Item>& items) {
  return job.upload(std::as_bytes(std::span{items}));
}

/// The work-items of a kernel that loops along y. They are enough to fill a GPU, and so few that it takes no time for
/// them all to find that the kernel is to be skipped.
std::array<std::int64_t, 3> looping_items(std::int64_t width, std::int64_t height, std::int64_t depth) {
  constexpr std::int64_t enough = 1 << 21;
  return {width, std::min(height, divide_up(enough, width * depth)), depth};
}

/// Each column is walked in stretches of `rows` pixels, by a team of work-items on a GPU and otherwise by one.
ClLaunch sliding_launch(ClJob& job, int rows) {
  // Besides its histogram, a column counts its total, its cursor and the weight below that.
  constexpr int team = 8, counts = HistogramFilter::bins + 3;
  const Region out = job.region();
  ClLaunch plain = histogram_kernel("slide", {out.width, parts_of(out.height, rows), out.depth});
  // The counts of 32 columns are just too many for 32 KiB of local memory.
  for (const int columns : {32, 16}) {
    ClLaunch tuned = plain;
    tuned.defines.insert(tuned.defines.end(), {{"GROUP", columns}, {"TEAM", team}});
    tuned.items[1] *= team;
    tuned.group = {columns, team, 1};
    if (job.suits(tuned, sizeof(std::int32_t) * counts * columns)) return tuned;
  }
  return plain;
}

}  // namespace

HistogramFilter::HistogramFilter(const Neighbourhood& window, const Selection& selection, const Format& format)
    : window_(window),
      selection_(selection),
      colours_(format.colours),
      channels_(format.channels()),
      rears_{window.rear(0), window.rear(1)} {}

double HistogramFilter::work() const {
  // A histogram is updated a sample at a time, which takes as long as many operations on vectors.
  constexpr double work_of_search = 200, work_of_sorting = 800, work_of_exchange = 20;
  return work_of_search + (sorts() ? work_of_sorting : 0) +
         work_of_exchange * static_cast<double>(std::max(rears_[0].size(), rears_[1].size()));
}

/// A job starts by sorting or counting all that its neighbourhoods cover. So it should not be much smaller than one of
/// them, even if it then takes longer than the jobs that the engine would cut.
std::array<std::int64_t, 3> HistogramFilter::block() const {
  // Below the first of these, the engine's own jobs hold several blocks. The second takes about a tenth of a second.
  constexpr double least_work = 16e6, most_work = 1e9;
  std::array<std::int64_t, 3> block{sorted_side(0), sorted_side(1), sorted_side(2)};
  const auto work_of_block = [&] { return work() * channels_ * static_cast<double>(block[0] * block[1] * block[2]); };
  if (work_of_block() < least_work) return {};
  while (work_of_block() > most_work) {
    std::int64_t& longest = *std::max_element(block.rbegin(), block.rend());
    longest = divide_up(longest, 2);
  }
  return block;
}

std::size_t HistogramFilter::device_scratch_bytes() const {
  constexpr double cell_bytes = 4, sorted_sample_bytes = 20;
  double bytes = sorts() ? sorted_sample_bytes : cell_bytes;
  // Neighbouring blocks overlap.
  for (std::size_t axis = 0; sorts() && axis < 3; ++axis) {
    if (sorted_side(axis) > 1) bytes *= 1 + static_cast<double>(window_.size()[axis]) / sorted_side(axis);
  }
  return static_cast<std::size_t>(std::ceil(bytes)) + sizeof(float) * channels_;
}

int HistogramFilter::sorted_side(std::size_t axis) const {
  // Larger blocks sort less halo, and smaller ones have fewer samples in a bin.
  constexpr int least_side = 16;
  const int side = window_.size()[axis];
  return axis == 2 && side == 1 ? 1 : std::max(side, least_side);
}

Blocks HistogramFilter::blocks_of(const Region& output) const {
  const std::array lengths{output.width, output.height, output.depth};
  Blocks blocks{.samples = 1};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    blocks.count[axis] = sorts() ? parts_of(lengths[axis], sorted_side(axis)) : 1;
    blocks.outputs[axis] = parts_of(lengths[axis], blocks.count[axis]);
    blocks.size[axis] = blocks.outputs[axis] + window_.size()[axis] - 1;
    blocks.samples *= blocks.size[axis];
  }
  blocks.per_bin = parts_of(blocks.samples, bins);
  return blocks;
}

std::vector<Span> HistogramFilter::spans_in(const Blocks& blocks) const {
  std::vector<Span> spans;
  for (int z = 0; z < window_.size()[2]; ++z) {
    spans.resize(static_cast<std::size_t>(z) * blocks.size[1]);
    for (int y = 0; y < window_.size()[1]; ++y) spans.push_back(window_.line(y, z));
  }
  return spans;
}

std::vector<std::array<int, 2>> HistogramFilter::faces_in(const Blocks& blocks, std::size_t axis) const {
  std::vector<std::array<int, 2>> faces;
  for (const Triple& leaving : rears_.at(axis)) {
    Triple entering = leaving;
    entering[axis] = window_.size()[axis] - leaving[axis];
    faces.push_back({blocks.index(leaving), blocks.index(entering)});
  }
  return faces;
}

/// A channel at a time, to spare memory.
void HistogramFilter::launch_unless(ClJob& job, ClBuffer skip) const {
  const Region out = job.region();
  const Blocks blocks = blocks_of(out);
  const auto all = [&](std::size_t axis) { return std::int64_t{blocks.count[axis]} * blocks.size[axis]; };
  const std::int64_t samples = all(0) * all(1) * all(2);
  const ClBuffer cells = job.scratch(samples * 4);
  ClBuffer entries = sorts() ? job.scratch(samples * 8) : ClBuffer{};
  ClBuffer spare = sorts() ? job.scratch(samples * 8) : ClBuffer{};
  const ClBuffer results = job.scratch(out.pixels() * channels_ * sizeof(float));
  const std::array corner = corner_of(window_.around(out));

  const std::vector spans = spans_in(blocks);
  const std::vector faces = faces_in(blocks, 1);
  const ClBuffer shape = upload(job, spans), steps = upload(job, faces);
  // A stretch starts by counting a whole neighbourhood, so it should be several times as long as that.
  constexpr int sides_in_stretch = 3, least_stretch = 64;
  const int rows = sorts() ? blocks.outputs[1] : std::max(sides_in_stretch * window_.size()[1], least_stretch);
  const ClLaunch slide = sliding_launch(job, rows);

  for (int channel = 0; channel < channels_; ++channel) {
    job.launch(histogram_kernel("gather", looping_items(all(0), all(1), all(2))),
               {skip, blocks, corner, channel, opaque_weight_of(channel), cells, entries});
    for (int length = 1; sorts() && length < blocks.samples; length *= 2, std::swap(entries, spare)) {
      job.launch(histogram_kernel("merge_runs", looping_items(blocks.samples, samples / blocks.samples, 1)),
                 {skip, blocks, length, entries, spare, 2 * length < blocks.samples ? ClBuffer{} : cells});
    }
    job.launch(slide, {skip, blocks, cells, entries, shape, static_cast<int>(spans.size()), steps,
                       static_cast<int>(faces.size()), rows, fixed_point(share_of(channel)), channel, results});
  }
  job.launch(histogram_kernel("interleave", {out.width, out.height, out.depth}),
             {skip, results, selection_.rounds_result ? 1 : 0, colours_});
}

}  // namespace kiln::rank
