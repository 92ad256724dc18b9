#include "kernels/bilateral_filter.hpp"

#include "ops/blur/bilateral_loops.hpp"
#include "ops/edge/white.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/op.hpp>

#include <bit>
#include <cmath>
#include <numbers>

namespace kiln::blur {
namespace {

class BilateralFilter final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "bilateral-filter",
                               .summary = "Blurs among similar colours, which keeps edges."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "blur-radius", .initial = 4, .min = 0, .max = 1000, .unit = "pixels", .example = 6.5,
       .doc = "How far the blur reaches, and also its variance. The bounds grow by as much."},
      {.name = "edge-preservation", .initial = 8, .min = 0, .max = 100, .example = 30,
       .doc = "How fast a neighbour's weight falls with the square of its difference in colour, or in data over its full scale."}};
  // clang-format on

  explicit BilateralFilter(const Expansion& node)
      : input_{node.input(), node.input().format().working(Light::linear, Alpha::straight)},
        radius_(node.params().number("blur-radius")) {
    const Format& format = input_.format;
    // The edges fade out.
    if (!format.is_data()) input_.format.alpha = Alpha::straight;
    if (radius_ < 1) return;
    // All that lies farther weighs less than this share of the centre.
    constexpr double negligible = 1e-6;
    const double felt = std::sqrt(2 * radius_ * std::log(2 * std::numbers::pi * radius_ / negligible));
    weights_.reach = static_cast<int>(std::min(radius_, std::ceil(felt)));
    // A difference in grey is one in each of red, green and blue.
    const int copies = format.is_data() ? 1 : 3 / format.colours;
    const double white = edge::white_of(node.input());
    const double preservation = node.params().number("edge-preservation") / (white * white);
    weights_.space_falloff = static_cast<float>(std::numbers::log2e / (2 * radius_));
    weights_.value_falloff = static_cast<float>(std::numbers::log2e * copies * preservation);
  }

  AreaLayout layout() const override {
    const Region& bounds = input_.wire.bounds();
    const auto margin = bounds.empty() ? 0 : static_cast<std::int64_t>(std::ceil(radius_));
    return {.inputs = {input_},
            .outputs = {{bounds.grown(margin, margin), input_.format, input_.wire.metadata()}},
            .work = 2.5 * (2 * weights_.reach + 1) * (2 * weights_.reach + 1)};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return output.grown(weights_.reach, weights_.reach);
  }

  void process(Job& job) const override { filter_bilaterally(weights_, input_.format.colours, job); }

  void cl_process(ClJob& job) const override {
    // With this block, four channels take just under the 32 KB of local memory that every GPU has.
    constexpr std::int64_t side = 32, rows = 4, block = 13, held = side + block - 1;
    const Region out = job.region();
    const ClDefine colours{"COLOURS", input_.format.colours};
    const ClLaunch plain{.source = kernels::bilateral_filter,
                         .kernel = "bilateral_filter",
                         .defines = {colours},
                         .items = {out.width, out.height, out.depth}};
    const ClLaunch staged{.source = kernels::bilateral_filter,
                          .kernel = "staged_bilateral_filter",
                          .defines = {colours, {"SIDE", side}, {"ROWS", rows}, {"BLOCK", block}},
                          .items = {out.width, divide_up(out.height, rows), out.depth},
                          .group = {side, side / rows, 1}};
    const std::size_t pixel_bytes = std::bit_ceil(input_.format.channels() * sizeof(float));
    job.launch(job.suits(staged, held * held * pixel_bytes) ? staged : plain,
               {weights_.reach, weights_.space_falloff, weights_.value_falloff});
  }

private:
  Reading input_;
  double radius_;
  BilateralWeights weights_;
};

const RegisterOp<BilateralFilter> bilateral_filter;

}  // namespace
}  // namespace kiln::blur
