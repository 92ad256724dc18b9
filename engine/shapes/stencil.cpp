#include "kernels/stencil.hpp"
#include "engine/shapes/stencil.hpp"

#include "engine/shapes/arguments.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>

#include <bit>

namespace kiln {
namespace {

/// The area op that runs a stencil formula. Its loops for the CPU are in stencil_loops.cpp.
class StencilOp final : public AreaOp {
public:
  StencilOp(Stencil stencil, const Region& bounds) : stencil_(std::move(stencil)), bounds_(bounds) {}

  AreaLayout layout() const override {
    // The count of the pixels that it reads is exact, and each takes about this many operations.
    const double per_tap = stencil_.formula->per_channel ? 4 : 8;
    double taps = 0;
    for (const detail::Reach& reach : stencil_.reaches) taps += static_cast<double>(reach.taps);
    const double operations = std::max(stencil_.formula->operations(stencil_.constants), taps * per_tap);
    return {.inputs = stencil_.inputs,
            .outputs = {{bounds_, stencil_.format, stencil_.inputs.front().wire.metadata()}},
            .volumetric = mixes_slices(),
            .work = std::max(1.0, operations / (stencil_.formula->per_channel ? 1 : stencil_.format.channels()))};
  }

  Region needs(std::size_t input, const Region& output) const override {
    return reached(output, stencil_.reaches[input]);
  }

  void process(Job& job) const override { run_stencil(stencil_, job); }

  void cl_process(ClJob& job) const override {
    // A group of 32 by 8 work-items computes a square of pixels, from a copy of the first input in local memory.
    constexpr std::int64_t side = 32, group_rows = 8;
    const detail::Reach& reach = stencil_.reaches.front();
    const std::int64_t halo =
        std::bit_ceil(static_cast<unsigned>(std::max({-reach.low[0], -reach.low[1], reach.high[0], reach.high[1]})));
    const std::size_t pixel_bytes = std::bit_ceil(stencil_.inputs.front().format.channels() * sizeof(float));

    const std::string source = kernel_source();
    const Region out = job.region();
    const ClLaunch plain{
        .source = source, .kernel = "stencil", .defines = {{"HALO", 0}}, .items = {out.width, out.height, out.depth}};
    const ClLaunch tuned{.source = source,
                         .kernel = "staged_stencil",
                         .defines = {{"HALO", halo}, {"SIDE", side}, {"GROUP_ROWS", group_rows}},
                         .items = {out.width, divide_up(out.height, side) * group_rows, out.depth},
                         .group = {side, group_rows, 1}};
    const bool is_tuned =
        !mixes_slices() && halo < side && job.suits(tuned, (side + 2 * halo) * (side + 2 * halo) * pixel_bytes);
    job.launch(is_tuned ? tuned : plain, {job.table(std::as_bytes(std::span{stencil_.constants}))});
  }

private:
  bool mixes_slices() const { return stencil_.widest.low[2] != 0 || stencil_.widest.high[2] != 0; }

  /// kernels/stencil.cl, between the definitions that it expects and the formula's body.
  std::string kernel_source() const {
    std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
    for (std::size_t i = 0; i < stencil_.inputs.size(); ++i) {
      text += rgba_function(i, stencil_.inputs[i].format);
      if (i > 0)
        text += fmt::format("#define window{0}(dx, dy, dz) rgba{0}(load{0}(x + (dx), y + (dy), z + (dz)))\n", i);
    }
    std::string stored;
    for (const std::size_t component : stored_components(stencil_.format)) stored += std::to_string(component);
    const std::size_t position = stencil_.inputs.size() * (stencil_.formula->per_channel ? 1 : 4);
    text +=
        fmt::format("#define STORED s{}\n#define KEEPS_ALPHA {}\n#define POSITION float p{}, float p{}, float p{}\n",
                    stored, stencil_.keeps_alpha() ? 1 : 0, position, position + 1, position + 2);
    return text.append(kernels::stencil).append(stencil_.formula->opencl).append("}\n");
  }

  Stencil stencil_;
  Region bounds_;
};

}  // namespace

Region reached(const Region& output, const detail::Reach& reach) {
  Axes axes = axes_of(output);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    axes.at(axis) =
        Interval::between(axes.at(axis).start + reach.low.at(axis), axes.at(axis).end() + reach.high.at(axis));
  }
  return region_of(axes);
}

void detail::Reach::refuse() { throw Error("its formula reads more than 2^24 pixels for each one that it makes"); }

Wire add_stencil(Expansion& node, const StencilFormula& formula, PointLayout layout) {
  if (layout.computed_constants || layout.computed_table) {
    throw Error("a stencil cannot take computed constants: use them in a point formula before or after it");
  }
  layout.constants = formula.checked_constants(layout.inputs.size(), std::move(layout.constants), layout.table);
  const Region bounds = layout.bounds.value_or(layout.inputs.front().wire.bounds());
  for (Reading& other : std::span{layout.inputs}.subspan(1)) other = aligned_with(node, layout.inputs.front(), other);
  Stencil stencil{&formula, std::move(layout.inputs), layout.format, std::move(layout.constants)};
  stencil.reaches.resize(stencil.inputs.size());
  formula.find_reaches(stencil.constants.data(), stencil.reaches.data());
  for (const detail::Reach& reach : stencil.reaches) {
    stencil.widest.add(reach.low);
    stencil.widest.add(reach.high);
  }
  return node.add_area<StencilOp>(std::move(stencil), bounds);
}

}  // namespace kiln
