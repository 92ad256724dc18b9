// The area op that runs a stencil formula.

#include "kernels/stencil.hpp"
#include "engine/shapes/arguments.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>
#include <kiln/engine/stencil_op.hpp>

#include <bit>

namespace kiln {
namespace {

class StencilOp final : public AreaOp {
public:
  StencilOp(const StencilFormula& formula, PointLayout layout, const Region& bounds)
      : formula_(formula),
        inputs_(std::move(layout.inputs)),
        output_{bounds, layout.format, inputs_.front().wire.metadata()},
        constants_(std::move(layout.constants)),
        reaches_(inputs_.size()) {
    formula.find_reaches(constants_.data(), reaches_.data());
    for (const detail::Reach& reach : reaches_) {
      widest_.add(reach.low);
      widest_.add(reach.high);
    }
  }

  AreaLayout layout() const override {
    // The count of the pixels that it reads is exact, and each takes about this many operations.
    const double per_tap = formula_.per_channel ? 4 : 8;
    double taps = 0;
    for (const detail::Reach& reach : reaches_) taps += static_cast<double>(reach.taps);
    const double operations = std::max(formula_.operations(constants_), taps * per_tap);
    return {.inputs = inputs_,
            .outputs = {output_},
            .volumetric = mixes_slices(),
            .work = std::max(1.0, operations / (formula_.per_channel ? 1 : output_.format.channels()))};
  }

  Region needs(std::size_t input, const Region& output) const override { return reached(output, reaches_[input]); }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const Region& region = out.region;
    // The planes of all inputs have one shape, so that one offset finds a pixel in any of them.
    const Region held = reached(region, widest_);
    const detail::PlaneStrides strides{held.width, held.width * held.height};
    const auto offset_of = [&](std::int64_t x, std::int64_t y, std::int64_t z) {
      return (x - held.x) + (y - held.y) * strides.row + (z - held.z) * strides.slice;
    };
    std::vector<RgbaPlanes> inputs;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const RgbaPlanes& planes = inputs.emplace_back(inputs_[i].format, held.pixels(), job, reads_absent_channels(i));
      const ConstFloats& in = job.input(i);
      for (std::int64_t z = in.region.z; z < in.region.back(); ++z) {
        for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y) {
          planes.fill(offset_of(in.region.x, y, z), in.row(y, z), in.region.width);
        }
      }
    }

    RowComputer computer{*this, inputs, strides, job};
    for (std::int64_t z = region.z; z < region.back(); ++z) {
      for (std::int64_t y = region.y; y < region.bottom(); ++y) {
        for (std::int64_t x = region.x; x < region.right(); x += RowComputer::longest_run) {
          const Region run{x, y, z, std::min(RowComputer::longest_run, region.right() - x), 1, 1};
          computer.compute(run, offset_of(x, y, z), out.at(x, y, z));
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    // A group of 32 by 8 work-items computes a square of pixels, from a copy of the first input in local memory.
    constexpr std::int64_t side = 32, group_rows = 8;
    const detail::Reach& reach = reaches_.front();
    const std::int64_t halo =
        std::bit_ceil(static_cast<unsigned>(std::max({-reach.low[0], -reach.low[1], reach.high[0], reach.high[1]})));
    const std::size_t pixel_bytes = std::bit_ceil(inputs_.front().format.channels() * sizeof(float));

    const std::string source = kernel_source();
    const Region out = job.region();
    const ClLaunch plain{
        .source = source, .kernel = "stencil", .defines = {{"HALO", 0}}, .items = {out.width, out.height, out.depth}};
    const ClLaunch tuned{.source = source,
                         .kernel = "stencil",
                         .defines = {{"HALO", halo}, {"SIDE", side}, {"GROUP_ROWS", group_rows}},
                         .items = {out.width, divide_up(out.height, side) * group_rows, out.depth},
                         .group = {side, group_rows, 1}};
    const bool is_tuned =
        !mixes_slices() && halo < side && job.suits(tuned, (side + 2 * halo) * (side + 2 * halo) * pixel_bytes);
    job.launch(is_tuned ? tuned : plain, {constants_buffer(job, constants_)});
  }

private:
  /// Calls the formula on runs of pixels, and interleaves its results.
  class RowComputer {
  public:
    static constexpr std::int64_t longest_run = 512;

    RowComputer(const StencilOp& op, const std::vector<RgbaPlanes>& inputs, detail::PlaneStrides strides, Job& job)
        : op_(op),
          inputs_(inputs),
          strides_(strides),
          span_(op.formula_.spans.at(static_cast<std::size_t>(job.simd()))),
          loops_(sample_loops(job.simd())),
          position_(longest_run, job),
          components_(stored_components(op.output_.format)) {
      for (float*& plane : results_) plane = plane_of(longest_run, job);
    }

    /// `offset` is where the planes hold the run's first pixel.
    void compute(const Region& run, std::ptrdiff_t offset, float* to) {
      if (op_.formula_.has_position) position_.fill(run);
      const auto call = [&](std::initializer_list<std::size_t> components, float* const* results) {
        arguments_.clear();
        for (const RgbaPlanes& input : inputs_) {
          for (const std::size_t component : components) arguments_.push_back(input[component] + offset);
        }
        arguments_.insert(arguments_.end(), {position_[0], position_[1], position_[2]});
        span_(arguments_.data(), results, op_.constants_.data(), run.width, strides_);
      };

      if (!op_.formula_.per_channel) call({0, 1, 2, 3}, results_.data());
      std::array<const float*, 4> stored{};
      for (std::size_t channel = 0; channel < components_.size(); ++channel) {
        const std::size_t component = components_[channel];
        const bool is_kept = op_.keeps_alpha() && channel + 1 == components_.size();
        if (op_.formula_.per_channel && !is_kept) call({component}, &results_.at(component));
        stored.at(channel) = is_kept ? inputs_.front()[component] + offset : results_.at(component);
      }
      loops_.interleave(stored.data(), to, static_cast<int>(components_.size()), run.width);
    }

  private:
    const StencilOp& op_;
    const std::vector<RgbaPlanes>& inputs_;
    detail::PlaneStrides strides_;
    StencilFormula::Span span_;
    SampleLoops loops_;
    PositionPlanes position_;
    std::vector<std::size_t> components_;
    std::array<float*, 4> results_{};
    std::vector<const float*> arguments_;
  };

  static Region reached(const Region& output, const detail::Reach& reach) {
    Axes axes = axes_of(output);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      axes.at(axis) =
          Interval::between(axes.at(axis).start + reach.low.at(axis), axes.at(axis).end() + reach.high.at(axis));
    }
    return region_of(axes);
  }

  bool mixes_slices() const { return widest_.low[2] != 0 || widest_.high[2] != 0; }
  bool keeps_alpha() const { return formula_.per_channel && output_.format.alpha == Alpha::straight; }
  bool reads_absent_channels(std::size_t input) const {
    return !formula_.per_channel || stored_components(inputs_[input].format) != stored_components(output_.format);
  }

  /// kernels/stencil.cl, between the definitions that it expects and the formula's body.
  std::string kernel_source() const {
    std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      text += rgba_function(i, inputs_[i].format);
      if (i > 0)
        text += fmt::format("#define window{0}(dx, dy, dz) rgba{0}(load{0}(x + (dx), y + (dy), z + (dz)))\n", i);
    }
    std::string stored;
    for (const std::size_t component : stored_components(output_.format)) stored += std::to_string(component);
    const std::size_t position = inputs_.size() * (formula_.per_channel ? 1 : 4);
    text +=
        fmt::format("#define STORED s{}\n#define KEEPS_ALPHA {}\n#define POSITION float p{}, float p{}, float p{}\n",
                    stored, keeps_alpha() ? 1 : 0, position, position + 1, position + 2);
    return text.append(kernels::stencil).append(formula_.opencl).append("}\n");
  }

  const StencilFormula& formula_;
  std::vector<Reading> inputs_;
  ImageInfo output_;
  std::vector<float> constants_;
  /// What the formula reads of each input, and of any.
  std::vector<detail::Reach> reaches_;
  detail::Reach widest_;
};

}  // namespace

void detail::Reach::refuse() { throw Error("its formula reads more than 2^24 pixels for each one that it makes"); }

Wire add_stencil(Expansion& node, const StencilFormula& formula, PointLayout layout) {
  layout.constants = formula.checked_constants(layout.inputs.size(), std::move(layout.constants), layout.table);
  const Region bounds = layout.bounds.value_or(layout.inputs.front().wire.bounds());
  for (Reading& input : layout.inputs) input = repeated_along_z(node, std::move(input), bounds);
  return node.add_area<StencilOp>(formula, std::move(layout), bounds);
}

}  // namespace kiln
