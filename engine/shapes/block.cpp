#include "kernels/block.hpp"
#include "engine/shapes/arguments.hpp"

#include <fmt/format.h>
#include <kiln/engine/block_op.hpp>
#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// Holds a run of blocks on the CPU, laid out so that a vector loads the same pixel of neighbouring blocks.
class BlockRun {
public:
  /// Few enough for all the planes to stay in the first-level cache.
  static constexpr std::int64_t longest = 32;
  static constexpr std::size_t plane_floats = longest * block_pixels;

  BlockRun(const Format& format, Job& job)
      : gathered_(job.scratch(plane_floats * format.channels())), input_(format, plane_floats, job) {
    for (float*& plane : prepared_) plane = plane_of(plane_floats, job);
    for (float*& plane : words_) plane = plane_of(longest, job);
  }

  /// Takes the pixels of a row of blocks. The last block fills the rest of the run, so that every lane has sound input.
  void gather(const ConstFloats& in, const Region& pixels) {
    const std::int64_t last_block = divide_up(pixels.width, block_side) - 1;
    float* to = gathered_.data();
    for (int index = 0; index < block_pixels; ++index) {
      const float* row = in.at(pixels.x, pixels.y + index / block_side % pixels.height, pixels.z);
      const std::int64_t column = index % block_side;
      const std::int64_t in_last = last_block * block_side + column % (pixels.width - last_block * block_side);
      for (std::int64_t block = 0; block < longest; ++block) {
        const float* pixel = row + (block < last_block ? block * block_side + column : in_last) * in.channels;
        for (int channel = 0; channel < in.channels; ++channel) *to++ = pixel[channel];
      }
    }
    input_.fill(0, gathered_.data(), plane_floats);
  }

  /// Returns a plane for each word of the first `count` blocks' codes.
  const float* const* encode(const BlockFormula& formula, const float* constants, std::size_t count, Simd simd) {
    const auto level = static_cast<std::size_t>(simd);
    const std::array<const float*, 4> planes{input_[0], input_[1], input_[2], input_[3]};
    formula.pixel.spans.at(level)(planes.data(), prepared_.data(), constants, plane_floats);
    formula.encode.spans.at(level)(prepared_.data(), words_.data(), constants, count, {.pixel = longest});
    return words_.data();
  }

private:
  std::span<float> gathered_;
  RgbaPlanes input_;
  std::array<float*, 4> prepared_{}, words_{};
};

/// The area op that runs a block formula.
class BlockOp final : public AreaOp {
public:
  BlockOp(const BlockFormula& formula, BlockLayout layout) : formula_(formula), layout_(std::move(layout)) {}

  AreaLayout layout() const override {
    const Region& image = layout_.input.wire.bounds();
    const Region blocks{0,          0, image.z, divide_up(image.width, block_side), divide_up(image.height, block_side),
                        image.depth};
    return {.inputs = {layout_.input},
            .outputs = {{blocks, {.colours = layout_.words, .light = Light::data, .type = SampleType::u32}}},
            .work = layout_.work / layout_.words,
            .integers_as_bits = true};
  }

  Region needs(std::size_t /*input*/, const Region& blocks) const override {
    const Region& image = layout_.input.wire.bounds();
    return intersection(image, {image.x + blocks.x * block_side, image.y + blocks.y * block_side, blocks.z,
                                blocks.width * block_side, blocks.height * block_side, blocks.depth});
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const SampleLoops loops = sample_loops(job.simd());
    BlockRun run{layout_.input.format, job};
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      for (std::int64_t x = out.region.x; x < out.region.right(); x += BlockRun::longest) {
        const std::int64_t count = std::min(BlockRun::longest, out.region.right() - x);
        run.gather(job.input(), needs(0, {x, y, out.region.z, count, 1, 1}));
        loops.interleave(run.encode(formula_, layout_.constants.data(), count, job.simd()), out.at(x, y), layout_.words,
                         count);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region &image = layout_.input.wire.bounds(), out = job.region();
    const std::array box{static_cast<int>(image.x), static_cast<int>(image.y), static_cast<int>(image.width),
                         static_cast<int>(image.height)};
    const std::string source = kernel_source();
    job.launch({.source = source, .kernel = "encode_blocks", .items = {out.width, out.height, out.depth}},
               {box, job.table(std::as_bytes(std::span{layout_.constants}))});
  }

private:
  /// kernels/block.cl, between the definitions that it expects and the formula's bodies.
  std::string kernel_source() const {
    return fmt::format(
        "#pragma OPENCL FP_CONTRACT OFF\n#define STORED s{}\n{}{}"
        "static inline float4 prepared(float p0, float p1, float p2, float p3, __global const float* restrict k) {{\n"
        "{}}}\nstatic inline float4 encoded(const float4* held, __global const float* restrict k) {{\n{}}}\n",
        std::string_view{"0123"}.substr(0, layout_.words), rgba_function(0, layout_.input.format), kernels::block,
        formula_.pixel.opencl, formula_.encode.opencl);
  }

  const BlockFormula& formula_;
  BlockLayout layout_;
};

}  // namespace

Wire add_blocks(Expansion& node, const BlockFormula& formula, BlockLayout layout) {
  if (!layout.input.wire.bounds().bounded()) throw Error("the input is unbounded: crop it first");
  if (layout.words < 1 || layout.words > 4) throw Error("the code of a block must have from 1 to 4 words");
  // Every block formula takes a Table, and a Table cannot be empty.
  if (layout.table.empty()) layout.table = {0};
  layout.constants = formula.encode.checked_constants(1, std::move(layout.constants), layout.table);
  return node.add_area<BlockOp>(formula, std::move(layout));
}

}  // namespace kiln
