// Averaging pulls alpha towards the middle, so foliage that is drawn with an alpha test thins out in the distance.
// The cure is to find, for each level, the threshold that passes as many pixels as at level 0, and to scale alpha so
// that this threshold falls on the cutoff.

#include "ops/resample/alpha_coverage.hpp"

#include "kernels/coverage_gain.hpp"
#include "ops/resample/halving.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::resample {
namespace {

/// Gives two channels of data: alpha, and whether it passes. Halving keeps the mean of the second, so every level
/// carries the coverage of level 0.
struct AlphaTest {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F cutoff) {
    const F passes = where(in.a >= cutoff, F{1}, F{0});
    return {clamp(in.a, F{0}, F{1}), passes, passes, passes};
  }
};

/// Alpha is counted in steps that are exact for the first two levels of an 8-bit picture.
constexpr int alpha_steps = 255 * 16;

/// Rounds a share to a whole number of steps, with ties to even.
struct InAlphaSteps {
  template <class F>
  static F channel(F share) {
    constexpr float no_fraction = 0x1p23f;  // from here on, floats are whole numbers
    return where(share > 0, (min(share, 1) * float{alpha_steps} + no_fraction) - no_fraction, 0);
  }
};

/// It keeps away from both alphas, if there is room, so that rounding to 8 bits moves neither across the cutoff.
double threshold_between(double failing, double passing, double cutoff) {
  const double room = (passing - failing) / 2, margin = 1 / (255 * cutoff);
  const double highest = passing - std::min(room, passing * margin);
  return std::min(std::max(cutoff, failing + std::min(room, failing * margin)), highest);
}

/// A whole number that a reduction has split over its two rows.
std::int64_t whole_number(const ConstFloats& reduced, std::int64_t bin, int channel) {
  return static_cast<std::int64_t>(reduced.at(bin, 0)[channel]) +
         static_cast<std::int64_t>(reduced.at(bin, 1)[channel]);
}

/// The factor on alpha that lets nearest to `wanted` pixels pass, and of those the one nearest to 1. `wanted` is in
/// steps.
float best_gain(const ConstFloats& histogram, std::int64_t wanted, double cutoff) {
  std::pair best{std::numeric_limits<std::int64_t>::max(), 0.0};
  std::int64_t passing = 0;
  double best_threshold = cutoff, least_passing = 2;  // above any alpha
  for (int step = alpha_steps; step >= 0; --step) {
    const std::int64_t count = whole_number(histogram, step, 0);
    if (count == 0 && step > 0) continue;
    const double alpha = static_cast<double>(step) / alpha_steps;
    const double threshold = threshold_between(alpha, least_passing, cutoff);
    const std::pair score{std::abs(passing * alpha_steps - wanted), std::abs(threshold - cutoff)};
    if (score < best) std::tie(best, best_threshold) = std::pair{score, threshold};
    passing += count;
    least_passing = alpha;
  }
  return static_cast<float>(cutoff / best_threshold);
}

/// Gives one pixel for each slice of a level's histogram and sums: the gain for that slice.
class CoverageGain : public AreaOp {
public:
  CoverageGain(const Wire& histogram, const Wire& sums, float cutoff)
      : inputs_{{histogram, histogram.format()}, {sums, sums.format()}}, cutoff_(cutoff) {}

  AreaLayout layout() const override {
    constexpr double work_per_step = 20;
    const Wire& histogram = inputs_.front().wire;
    return {.inputs = inputs_,
            .outputs = {{{.width = 1, .height = 1, .depth = histogram.bounds().depth}, histogram.format()}},
            .work = work_per_step * alpha_steps};
  }

  Region needs(std::size_t input, const Region& output) const override {
    return {0, 0, output.z, inputs_[input].wire.bounds().width, 2, output.depth};
  }

  void process(Job& job) const override {
    *job.output().data = best_gain(job.input(0), whole_number(job.input(1), 0, 1), cutoff_);
  }

  void cl_process(ClJob& job) const override {
    job.launch({.source = kernels::coverage_gain, .kernel = "coverage_gain", .items = {job.region().depth, 1, 1}},
               {alpha_steps, cutoff_});
  }

private:
  std::vector<Reading> inputs_;
  float cutoff_;
};

/// Multiplies alpha by a gain for each slice, up to 1. A single gain serves all slices.
struct ScaleAlpha {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, F first_slice, Table<F> gains) {
    const F scaled = in.a * gains[at.z - first_slice];
    return {in.r, in.g, in.b, where(scaled > 1, F{1}, scaled)};
  }
};

/// The gains for one level of an AlphaTest.
Wire add_gains(Expansion& node, const Wire& tested, Axes axes, float cutoff) {
  const Format& pairs = tested.format();
  const Reading steps{node.add_point(formula_of<InAlphaSteps>(), {{{tested, pairs}}, pairs}), pairs};
  const bool per_slice = axes == Axes::xy;
  const Wire histogram = node.add_reduction(
      {.fold = Reduction::Fold::count, .bins = steps, .bin_count = alpha_steps + 1, .per_slice = per_slice});
  const Wire sums = node.add_reduction({.fold = Reduction::Fold::sum, .values = steps, .per_slice = per_slice});
  return node.add_area<CoverageGain>(histogram, sums, cutoff);
}

}  // namespace

void keep_coverage(Expansion& node, const Wire& image, std::vector<Wire>& levels, Axes axes, float cutoff) {
  if (levels.empty()) return;
  const auto straight = [](const Wire& wire) { return wire.format().working(wire.format().light, Alpha::straight); };
  const Format pairs{.colours = 2, .light = Light::data};
  // An 8-bit alpha that equals the cutoff must pass, however it was rounded on its way to a float.
  const float lenient_cutoff = cutoff * (1 - 1e-6f);
  const Wire tested = node.add_point(formula_of<AlphaTest>(), {{{image, straight(image)}}, pairs, {lenient_cutoff}});
  const std::vector<Wire> tested_levels = add_levels(node, {tested, pairs}, static_cast<int>(levels.size()), axes);

  for (std::size_t i = 0; i < levels.size(); ++i) {
    Wire& level = levels[i];
    level =
        node.add_point(formula_of<ScaleAlpha>(), {.inputs = {{level, straight(level)}},
                                                  .format = straight(level),
                                                  .constants = {static_cast<float>(level.bounds().z)},
                                                  .computed_table = add_gains(node, tested_levels[i], axes, cutoff)});
  }
}

}  // namespace kiln::resample
