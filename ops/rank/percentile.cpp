// The part of Percentile that plans, and that launches kernels.

#include "ops/rank/percentile.hpp"

#include "kernels/percentile.hpp"
#include "ops/rank/keys.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace kiln::rank {
namespace {

int parts_of(std::int64_t length, std::int64_t part) { return static_cast<int>((length + part - 1) / part); }

template <class Item>
ClBuffer upload(ClJob& job, const std::vector<Item>& items) {
  return job.upload(std::as_bytes(std::span{items}));
}

/// Sorts the entries of each block on the device, and gives its cells their bins.
class DeviceSort {
public:
  DeviceSort(ClJob& job, ClBuffer skip, const Blocks& blocks)
      : job_(job),
        skip_(skip),
        blocks_(blocks),
        count_(std::int64_t{blocks.count[0]} * blocks.count[1] * blocks.count[2]),
        // A work-item moves one chunk, and reads the tallies of all. This many make those two costs equal.
        chunks_(std::max(static_cast<int>(std::sqrt(blocks.per_bin)), 1)),
        spare_(job.scratch(count_ * blocks.samples * 8)),
        tallies_(job.scratch(count_ * chunks_ * Percentile::bins * 4)) {}

  void operator()(ClBuffer entries, ClBuffer cells) const {
    ClBuffer from = entries, to = spare_;
    for (int shift = 0; shift < 32; shift += 8, std::swap(from, to)) {
      job_.launch(percentile_kernel("tally", {count_ * chunks_, 1, 1}),
                  {skip_, blocks_, chunks_, shift, from, tallies_});
      job_.launch(percentile_kernel("scatter", {count_ * chunks_, 1, 1}),
                  {skip_, blocks_, chunks_, shift, from, tallies_, to, shift == 24 ? cells : ClBuffer{}});
    }
  }

private:
  ClJob& job_;
  ClBuffer skip_;
  Blocks blocks_;
  std::int64_t count_;
  int chunks_;
  ClBuffer spare_, tallies_;
};

/// Each work-item walks down `rows` pixels. On a GPU its histogram is in local memory, in a bank of its own.
ClLaunch sliding_launch(ClJob& job, int rows) {
  constexpr int group = 32;
  const Region out = job.region();
  const ClLaunch plain = percentile_kernel("slide", {out.width, parts_of(out.height, rows), out.depth});
  ClLaunch tuned = plain;
  tuned.defines.push_back({"GROUP", group});
  tuned.group = {group, 1, 1};
  return job.suits(tuned, sizeof(std::int32_t) * Percentile::bins * group) ? tuned : plain;
}

}  // namespace

ClLaunch percentile_kernel(std::string_view name, const std::array<std::int64_t, 3>& items) {
  return {.source = kernels::percentile,
          .kernel = name,
          .defines = {{"BINS", Percentile::bins}, {"COLUMN_BITS", Percentile::column_bits}},
          .items = items};
}

Percentile::Percentile(Reading input, Neighbourhood window, const Selection& selection, const Region& bounds)
    : input_(std::move(input)),
      window_(std::move(window)),
      selection_(selection),
      bounds_(bounds),
      points_(is_small() ? window_.points() : std::vector<Triple>{}),
      rears_{window_.rear(0), window_.rear(1)} {}

AreaLayout Percentile::layout() const {
  // Neighbouring blocks overlap by up to half along each axis.
  const std::size_t copies = !sorts() ? 1 : window_.size()[2] > 1 ? 8 : 4;
  const std::size_t sample_bytes = sorts() ? 24 : selection_.in_bytes ? 4 : 12;
  const double sliding = 200 + 4.0 * static_cast<double>(std::max(rears_[0].size(), rears_[1].size()));
  return {.inputs = {input_},
          .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
          .volumetric = window_.size()[2] > 1,
          .work = is_small() ? window_.count() * (selection_.in_bytes ? 12 : 64) : sliding,
          .device_scratch_bytes = copies * sample_bytes + sizeof(float) * input_.format.channels()};
}

Region Percentile::needs(std::size_t /*input*/, const Region& output) const { return window_.around(output); }

Blocks Percentile::blocks_of(const Region& output) const {
  // Larger blocks sort less halo, and smaller ones have fewer samples in a bin.
  constexpr int least_side = 16;
  const std::array lengths{output.width, output.height, output.depth};
  Blocks blocks{.samples = 1};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int side = window_.size()[axis];
    const int sorted_side = axis == 2 && side == 1 ? 1 : std::max(side, least_side);
    blocks.count[axis] = sorts() ? parts_of(lengths[axis], sorted_side) : 1;
    blocks.outputs[axis] = parts_of(lengths[axis], blocks.count[axis]);
    blocks.size[axis] = blocks.outputs[axis] + side - 1;
    blocks.samples *= blocks.size[axis];
  }
  blocks.per_bin = parts_of(blocks.samples, bins);
  return blocks;
}

std::vector<Span> Percentile::spans_in(const Blocks& blocks) const {
  std::vector<Span> spans;
  for (int z = 0; z < window_.size()[2]; ++z) {
    spans.resize(static_cast<std::size_t>(z) * blocks.size[1]);
    for (int y = 0; y < window_.size()[1]; ++y) spans.push_back(window_.line(y, z));
  }
  return spans;
}

std::vector<std::array<int, 2>> Percentile::faces_in(const Blocks& blocks, std::size_t axis) const {
  std::vector<std::array<int, 2>> faces;
  for (const Triple& leaving : rears_.at(axis)) {
    Triple entering = leaving;
    entering[axis] = window_.size()[axis] - leaving[axis];
    faces.push_back({blocks.index(leaving), blocks.index(entering)});
  }
  return faces;
}

void Percentile::process(Job& job) const {
  if (is_small()) {
    selection_.in_bytes ? bisect<std::int16_t>(job) : bisect<std::int32_t>(job);
  } else {
    slide(job);
  }
  if (selection_.rounds_result) round_result(job.output());
}

void Percentile::round_result(const Floats& out) const {
  for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      float* value = out.row(y, z);
      for (std::int64_t x = 0; x < out.region.width; ++x) {
        for (int channel = 0; channel < out.channels; ++channel, ++value) {
          if (is_alpha(channel) || !is_highlight(*value)) *value = static_cast<float>(level_of(*value, 255)) / 255;
        }
      }
    }
  }
}

/// A channel at a time, to spare memory. Bytes always slide, which on a GPU is as quick as bisection.
void Percentile::launch_unless(ClJob& job, ClBuffer skip) const {
  const Region out = job.region(), in = needs(0, out);
  const Blocks blocks = blocks_of(out);
  const auto all = [&](std::size_t axis) { return std::int64_t{blocks.count[axis]} * blocks.size[axis]; };
  const std::int64_t samples = all(0) * all(1) * all(2);
  const ClBuffer cells = job.scratch(samples * 4),
                 entries = selection_.in_bytes ? ClBuffer{} : job.scratch(samples * 8);
  const ClBuffer results = job.scratch(out.pixels() * input_.format.channels() * sizeof(float));
  const std::array corner{static_cast<int>(in.x), static_cast<int>(in.y), static_cast<int>(in.z), 0};
  const auto sort = sorts() ? std::optional{DeviceSort{job, skip, blocks}} : std::nullopt;

  std::vector<int> taps;
  for (const Triple& point : points_) taps.push_back(blocks.index(point));
  const std::vector spans = spans_in(blocks);
  const std::vector faces = faces_in(blocks, 1);
  const bool bisects = is_small() && !selection_.in_bytes;
  const ClBuffer shape = bisects ? upload(job, taps) : upload(job, spans), steps = upload(job, faces);
  const int rows = sorts() ? blocks.outputs[1] : std::max(window_.size()[1], 32);

  for (int channel = 0; channel < input_.format.channels(); ++channel) {
    job.launch(percentile_kernel("gather", {all(0), all(1), all(2)}),
               {skip, blocks, corner, channel, is_alpha(channel) ? 0 : selection_.opaque_weight, cells, entries});
    if (sort) (*sort)(entries, cells);
    const auto share = static_cast<std::uint64_t>(std::ldexp(share_of(channel), 63));
    if (bisects) {
      job.launch(percentile_kernel("bisect", {out.width, out.height, out.depth}),
                 {skip, blocks, cells, entries, shape, static_cast<int>(taps.size()), share, channel, results});
    } else {
      job.launch(sliding_launch(job, rows), {skip, blocks, cells, entries, shape, static_cast<int>(spans.size()), steps,
                                             static_cast<int>(faces.size()), rows, share, channel, results});
    }
  }
  job.launch(percentile_kernel("interleave", {out.width, out.height, out.depth}),
             {skip, results, selection_.rounds_result ? 1 : 0, input_.format.colours});
}

}  // namespace kiln::rank
