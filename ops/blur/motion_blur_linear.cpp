#include "kernels/motion_blur.hpp"
#include "ops/blur/vector_bytes.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace kiln::blur {
namespace {

/// Also the Tap of kernels/motion_blur.cl.
struct Tap {
  std::int32_t dx = 0, dy = 0;
  float weight = 0;
};

/// The mean of evenly spaced bilinear samples along a line through the origin, as a weight for each pixel.
std::vector<Tap> taps_along(double dx, double dy, double length) {
  // Less than this is the rounding error of a sine, which must not widen the line.
  constexpr double negligible = 1e-9;
  const int steps = static_cast<int>(std::ceil(length));
  std::map<std::pair<int, int>, double> weights;
  for (int i = 0; i <= steps; ++i) {
    const double along = steps == 0 ? 0 : static_cast<double>(i) / steps - 0.5, u = along * dx, v = along * dy;
    const auto left = static_cast<int>(std::floor(u)), top = static_cast<int>(std::floor(v));
    for (const int y : {top, top + 1}) {
      for (const int x : {left, left + 1}) weights[{y, x}] += (1 - std::abs(u - x)) * (1 - std::abs(v - y));
    }
  }
  std::vector<Tap> taps;
  for (const auto& [at, weight] : weights) {
    if (weight > negligible) taps.push_back({at.second, at.first, static_cast<float>(weight / (steps + 1))});
  }
  return taps;
}

/// The tuned kernel makes squares of the first side from squares of the second, which fit in 32 KB.
constexpr int tile_side = 32, stage_side = 45;

/// Consecutive taps that one staged square serves, and the box around them. Also the Stretch of the kernel.
struct Stretch {
  std::int32_t first = 0, end = 0, left = 0, top = 0, height = 0;
};

std::vector<Stretch> stretches_of(const std::vector<Tap>& taps) {
  constexpr int most_spread = stage_side - tile_side;
  std::vector<Stretch> stretches;
  for (std::int32_t k = 0; k < std::ssize(taps);) {
    Stretch& stretch = stretches.emplace_back(Stretch{.first = k, .left = taps[k].dx, .top = taps[k].dy});
    // The taps are in the order of their rows.
    for (std::int32_t right = stretch.left; k < std::ssize(taps); stretch.end = ++k) {
      const std::int32_t left = std::min(stretch.left, taps[k].dx);
      right = std::max(right, taps[k].dx);
      if (right - left > most_spread || taps[k].dy - stretch.top > most_spread) break;
      stretch.left = left;
      stretch.height = taps[k].dy - stretch.top + 1;
    }
  }
  return stretches;
}

class MotionBlurLinear final : public AreaOp {
public:
  static constexpr OpInfo info{
      .name = "motion-blur-linear", .aliases = "motion-blur", .summary = "Smears the image along a straight line."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "length", .initial = 10, .min = 0, .max = 1000, .unit = "pixels", .example = 24.5,
       .doc = "The length of the line. The bounds grow to hold half of it on each side."},
      {.name = "angle", .initial = 0, .min = -180, .max = 180, .unit = "degrees", .example = 30,
       .doc = "Its direction, clockwise from the horizontal."}};
  // clang-format on

  explicit MotionBlurLinear(const Expansion& node)
      : input_{node.input(), node.input().format().working(Light::linear, Alpha::premultiplied)} {
    // The edges fade out.
    if (!input_.format.is_data()) input_.format.alpha = Alpha::premultiplied;
    const double length = node.params().number("length");
    double angle = node.params().number("angle") * std::numbers::pi / 180;
    // Its rounding decides the margin at right angles, which is to be GEGL's.
    if (angle < 0) angle += 2 * std::numbers::pi;
    const double dx = length * std::cos(angle), dy = length * std::sin(angle);
    taps_ = taps_along(dx, dy, length);
    stretches_ = stretches_of(taps_);
    margin_x_ = static_cast<std::int64_t>(std::ceil(std::abs(dx) / 2));
    margin_y_ = static_cast<std::int64_t>(std::ceil(std::abs(dy) / 2));
  }

  AreaLayout layout() const override {
    const Region& bounds = input_.wire.bounds();
    return {.inputs = {input_},
            .outputs = {{bounds.empty() ? bounds : needs(0, bounds), input_.format, input_.wire.metadata()}},
            .work = static_cast<double>(taps_.size())};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return output.grown(margin_x_, margin_y_);
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    vectorised(job.simd(), [&]<class F>() {
      // Several sums at once hide the latency of each.
      constexpr std::size_t together = 8;
      const std::size_t rest = out.row_floats() % (together * F::count), most = out.row_floats() - rest;
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        const float* from = in.at(out.region.x, y);
        float* to = out.row(y);
        for (std::size_t i = 0; i < most; i += together * F::count) sum<F, together>(in, from + i, to + i, F::count);
        for_each_vector<F>(rest,
                           [&](std::size_t i, std::size_t n) { sum<F, 1>(in, from + most + i, to + most + i, n); });
      }
    });
  }

  void cl_process(ClJob& job) const override {
    const Region out = job.region();
    const ClBuffer taps = job.table(std::as_bytes(std::span{taps_}));
    constexpr int rows_per_item = 4, lines = tile_side / rows_per_item;
    const ClLaunch staged{.source = kernels::motion_blur,
                          .kernel = "sum_staged_taps",
                          .defines = {{"TILE", tile_side}, {"STAGE", stage_side}, {"ROWS", rows_per_item}},
                          .items = {out.width, divide_up(out.height, tile_side) * lines, out.depth},
                          .group = {tile_side, lines, 1}};
    if (job.suits(staged, vector_bytes(input_.format) * stage_side * stage_side)) {
      return job.launch(staged, {taps, job.table(std::as_bytes(std::span{stretches_})),
                                 static_cast<std::int32_t>(stretches_.size())});
    }
    job.launch({.source = kernels::motion_blur, .kernel = "sum_taps", .items = {out.width, out.height, out.depth}},
               {taps, static_cast<std::int32_t>(taps_.size())});
  }

private:
  template <class F, std::size_t Vectors>
  void sum(const ConstFloats& in, const float* centre, float* to, std::size_t lanes) const {
    F sums[Vectors];
    for (const Tap& tap : taps_) {
      const float* from = centre + tap.dy * in.row_stride + tap.dx * in.channels;
      for (std::size_t v = 0; v < Vectors; ++v) sums[v] += F::load(from + v * F::count, lanes) * tap.weight;
    }
    for (std::size_t v = 0; v < Vectors; ++v) sums[v].store(to + v * F::count, lanes);
  }

  Reading input_;
  std::vector<Tap> taps_;
  std::vector<Stretch> stretches_;
  std::int64_t margin_x_ = 0, margin_y_ = 0;
};

const RegisterOp<MotionBlurLinear> motion_blur_linear;

}  // namespace
}  // namespace kiln::blur
