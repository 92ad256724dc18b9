#include "kernels/box_blur.hpp"

#include "ops/blur/block_means.hpp"
#include "ops/blur/filter_pass.hpp"
#include "ops/blur/vector_bytes.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/vectorised.hpp>

namespace kiln::blur {
namespace {

constexpr std::int64_t box_block = 16;

/// The mean of a long window along one axis, in three parts: its head, up to the end of the block that it starts in;
/// the means of whole blocks; and its tail. Windows that start in one block share running sums of all three.
///
/// The blocks are fixed to absolute coordinates, so tiles agree. Nothing is subtracted, so a bright pixel leaves no
/// error in its wake. A tile reads little more than its two ends, whatever the radius.
class BoxPass final : public AreaOp {
public:
  BoxPass(Reading input, Wire means, const BlockGrid& grid, std::int64_t radius)
      : input_(std::move(input)), means_(std::move(means)), grid_(grid), radius_(radius) {}

  AreaLayout layout() const override {
    const Interval pixels = interval_of(input_.wire.bounds(), grid_.axis);
    const Region bounds =
        with_interval(input_.wire.bounds(), grid_.axis, {pixels.start - radius_, pixels.length + 2 * radius_});
    return {.inputs = {input_, {means_, input_.format, Edge::clamp}, input_},
            .outputs = {{bounds, input_.format, input_.wire.metadata()}},
            .work = 8};
  }

  Region needs(std::size_t input, const Region& output) const override {
    const Interval starts = window_starts(output), blocks = grid_.blocks_of(starts);
    const std::array<Interval, 3> parts{
        Interval::between(starts.start, blocks.end() * box_block),
        Interval::between(blocks.start + 1, tail_block(blocks.last())),
        Interval::between(tail_block(blocks.start) * box_block, starts.end() + 2 * radius_)};
    return with_interval(output, grid_.axis, parts.at(input));
  }

  void process(Job& job) const override {
    const ConstFloats &heads = job.input(0), &means = job.input(1), &tails = job.input(2);
    const Floats& out = job.output();
    const Interval starts = window_starts(out.region);
    if (grid_.axis == Axis::y) {
      const Sum<std::size_t> sum{job.scratch(out.row_floats()).data(), out.row_floats()};
      return vectorised(job.simd(),
                        [&]<class F>() { run(Line{heads}, Line{means}, Line{tails}, Line{out}, starts, sum); });
    }
    with_channels(out.channels, [&]<class Width>(Width width) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        float sum[Width::value];
        run<Width>({heads, y, width}, {means, y, width}, {tails, y, width}, {out, y, width}, starts, {sum, width});
      }
    });
  }

  void cl_process(ClJob& job) const override {
    const Interval blocks = grid_.blocks_of(window_starts(job.region()));
    const Region items = with_interval(job.region(), grid_.axis, blocks);
    constexpr int group = 64;
    const ClLaunch rows{.source = kernels::box_blur,
                        .kernel = "box_rows",
                        .defines = {{"BLOCK", box_block}, {"GROUP", group}},
                        .items = {items.width, items.height, items.depth},
                        .group = {group, 1, 1}};
    if (grid_.axis == Axis::x && job.suits(rows, (group + 1) * (box_block + 1) * vector_bytes(input_.format))) {
      return job.launch(rows, {static_cast<int>(radius_), static_cast<int>(blocks.start)});
    }
    job.launch({.source = kernels::box_blur,
                .kernel = "box_pass",
                .defines = {{"BLOCK", box_block}},
                .items = {items.width, items.height, items.depth}},
               {static_cast<int>(grid_.axis), static_cast<int>(radius_), static_cast<int>(blocks.start)});
  }

private:
  Interval window_starts(const Region& output) const {
    const Interval centres = interval_of(output, grid_.axis);
    return {centres.start - radius_, centres.length};
  }

  /// Where the tails begin, of the windows that start in a block.
  std::int64_t tail_block(std::int64_t block) const { return block + 2 * radius_ / box_block; }

  template <class Width>
  void run(Line<const float> heads, Line<const float> means, Line<const float> tails, Line<float> out,
           const Interval& starts, Sum<Width> sum) const {
    const std::int64_t radius = radius_;
    const float scale = 1 / static_cast<float>(2 * radius + 1);
    const Interval blocks = grid_.blocks_of(starts);
    for (std::int64_t block = blocks.start; block < blocks.end(); ++block) {
      const std::int64_t first = std::max(block * box_block, starts.start), next = (block + 1) * box_block;
      const std::int64_t end = std::min(next, starts.end());
      sum.clear();
      for (std::int64_t at = next - 1; at >= first; --at) {
        sum.add(heads[at]);
        if (at < end) sum.copy_to(out[at + radius]);
      }
      sum.clear();
      for (std::int64_t k = block + 1; k < tail_block(block); ++k) sum.add(means[k]);
      sum.scale(box_block);
      for (std::int64_t at = tail_block(block) * box_block; at < first + 2 * radius; ++at) sum.add(tails[at]);
      for (std::int64_t at = first; at < end; ++at) {
        sum.add(tails[at + 2 * radius]);
        float* mean = out[at + radius];
        for (std::size_t i = 0; i < sum.width; ++i) mean[i] = (mean[i] + sum.floats[i]) * scale;
      }
    }
  }

  Reading input_;
  Wire means_;
  BlockGrid grid_;
  std::int64_t radius_;
};

struct BoxBlur {
  static constexpr OpInfo info{.name = "box-blur", .summary = "Gives each pixel the mean of a square around it."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .type = ParamType::integer, .initial = 4, .min = 0, .max = 1000, .unit = "pixels",
       .example = 21, .doc = "How far the square reaches from its centre. The bounds grow by as much."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const auto radius = static_cast<int>(node.params().integer("radius"));
    if (radius == 0 || node.input().bounds().empty()) return node.input();
    Reading input{node.input(), node.input().format().working(Light::linear, Alpha::premultiplied), Edge::clamp};

    // So short a window holds no whole block, and is summed sooner than the image could be read again.
    static_assert(box_block <= largest_blur_radius);
    if (radius < box_block) {
      const int taps = 2 * radius + 1;
      const AxisFilter box{.taps = taps, .offset = -radius, .weights = std::vector(taps, 1 / static_cast<float>(taps))};
      return node.add_area<FilterPass>(input, box, box, input.wire.bounds().grown(radius, radius));
    }
    // Along y first, so that the rows which wait are still in the input's narrow type.
    for (const Axis axis : {Axis::y, Axis::x}) {
      const BlockGrid grid{.axis = axis, .size = box_block};
      // With a whole block of the edge at each end, the means can be clamped as the pixels are.
      const Interval blocks = grid.blocks_of(interval_of(input.wire.bounds(), axis));
      const Interval counted = Interval::between(grid.start_of(blocks.start - 1), grid.start_of(blocks.end() + 1));
      input.wire = node.add_area<BoxPass>(input, node.add_area<BlockMeans>(input, grid, counted), grid, radius);
    }
    return input.wire;
  }
};

const RegisterOp<BoxBlur> box_blur;

}  // namespace
}  // namespace kiln::blur
