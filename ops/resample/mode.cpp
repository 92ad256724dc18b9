// Each pixel of a level has one vote, in the pixel of the next level that holds its centre. The pixels that vote
// together are a block. Of pixels that are equally common in it, the first in the order z, y, x wins.

#include "ops/resample/mode.hpp"

#include "kernels/halve_by_mode.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::resample {
namespace {

/// Where the block of an index starts, along a side that shrinks from `larger` to `smaller`. Blocks are two pixels
/// long, but for the middle one of an odd side, which has three.
std::int64_t block_start(std::int64_t index, std::int64_t larger, std::int64_t smaller) {
  if (larger == smaller) return index;
  return 2 * index + (2 * index > smaller ? larger - 2 * smaller : 0);
}

template <int Channels>
void copy_mode(const ConstFloats& in, const Region& block, float* to) {
  constexpr std::size_t largest_block = 27;
  using Bits = std::array<std::uint32_t, Channels>;
  std::array<Bits, largest_block> votes;
  auto end = votes.begin();
  for (std::int64_t z = block.z; z < block.back(); ++z) {
    for (std::int64_t y = block.y; y < block.bottom(); ++y) {
      for (std::int64_t x = block.x; x < block.right(); ++x) std::memcpy(&*end++, in.at(x, y, z), sizeof(Bits));
    }
  }
  auto mode = votes.begin();
  std::ptrdiff_t most = 0;
  for (auto vote = votes.begin(); end - vote > most; ++vote) {
    const std::ptrdiff_t count = std::count(vote, end, *vote);
    if (count > most) mode = vote;
    most = std::max(most, count);
  }
  std::memcpy(to, &*mode, sizeof(Bits));
}

class HalvingByMode final : public AreaOp {
public:
  HalvingByMode(Wire image, Axes axes)
      : image_(std::move(image)), larger_(image_.bounds()), smaller_(level_bounds(larger_, 1, axes)) {}

  AreaLayout layout() const override {
    const Format& format = image_.format();
    const Metadata metadata =
        transform::moved_metadata(image_.info(), transform::stretching(smaller_, larger_), smaller_);
    const bool shrinks_depth = smaller_.depth < larger_.depth;
    return {.inputs = {{image_, format.working(format.light, format.alpha), Edge::clamp}},
            .outputs = {{smaller_, format, metadata}},
            .volumetric = shrinks_depth,
            .work = shrinks_depth ? 64.0 : 24.0,
            .only_moves_samples = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return blocks_of(output); }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    if (in.channels == 1) fill<1>(in, job.output());
    if (in.channels == 2) fill<2>(in, job.output());
    if (in.channels == 3) fill<3>(in, job.output());
    if (in.channels == 4) fill<4>(in, job.output());
  }

  void cl_process(ClJob& job) const override {
    const auto int4 = [](std::int64_t x, std::int64_t y, std::int64_t z) {
      return std::array{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z), 0};
    };
    const Region part = job.region();
    job.launch(
        {.source = kernels::halve_by_mode, .kernel = "halve_by_mode", .items = {part.width, part.height, part.depth}},
        {int4(larger_.x, larger_.y, larger_.z), int4(larger_.width, larger_.height, larger_.depth),
         int4(smaller_.width, smaller_.height, smaller_.depth)});
  }

private:
  /// The blocks of a part of the smaller level.
  Region blocks_of(Region part) const {
    const auto spread = [](std::int64_t& start, std::int64_t& length, std::int64_t corner, std::int64_t larger,
                           std::int64_t smaller) {
      const std::int64_t first = block_start(start - corner, larger, smaller);
      length = block_start(start + length - corner, larger, smaller) - first;
      start = corner + first;
    };
    spread(part.x, part.width, larger_.x, larger_.width, smaller_.width);
    spread(part.y, part.height, larger_.y, larger_.height, smaller_.height);
    spread(part.z, part.depth, larger_.z, larger_.depth, smaller_.depth);
    return part;
  }

  template <int Channels>
  [[gnu::flatten]] void fill(const ConstFloats& in, const Floats& out) const {
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        for (std::int64_t x = out.region.x; x < out.region.right(); ++x) {
          copy_mode<Channels>(in, blocks_of({x, y, z, 1, 1, 1}), out.at(x, y, z));
        }
      }
    }
  }

  Wire image_;
  Region larger_, smaller_;
};

}  // namespace

Wire add_halving_by_mode(Expansion& node, const Wire& image, Axes axes) {
  return node.add_area<HalvingByMode>(image, axes);
}

}  // namespace kiln::resample
