// Averaging pulls alpha towards the middle, so foliage that is drawn with an alpha test thins out in the distance.
// The cure is to find, for each level, the threshold that passes as many pixels as at level 0, and to scale alpha so
// that this threshold falls on the cutoff.

#include "ops/resample/alpha_coverage.hpp"

#include "kernels/scale_alpha.hpp"
#include "ops/resample/halving.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::resample {
namespace {

/// Gives two channels of data: alpha, and whether it passes. Halving keeps the mean of the second, so every level
/// carries the coverage of level 0, and level 0 itself never has to be looked at on the host.
struct AlphaTest {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F cutoff) {
    const F passes = where(in.a >= cutoff, F{1}, F{0});
    return {clamp(in.a, F{0}, F{1}), passes, passes, passes};
  }
};

/// The histogram of alpha in one level of one layer.
class AlphaCensus {
public:
  /// Alpha is counted in steps that are exact for the first two levels of an 8-bit picture.
  static constexpr int steps = 255 * 16;
  using Sample = std::array<std::uint16_t, 2>;

  static Format format() { return {.colours = 2, .light = Light::data, .type = SampleType::u16, .scale = 1.0 / steps}; }

  void count(std::span<const Sample> samples) {
    for (const auto& [alpha, passes] : samples) {
      ++counts_[std::min<int>(alpha, steps)];
      wanted_ += passes;
    }
    pixels_ += static_cast<std::int64_t>(samples.size());
  }

  std::int64_t pixels() const { return pixels_; }

  /// The factor that gives the best coverage, and of those the one nearest to 1.
  float gain(float cutoff) const {
    std::pair best{std::numeric_limits<std::int64_t>::max(), 0.0};
    double best_threshold = cutoff;
    const auto consider = [&](std::int64_t passing, double failing_alpha, double passing_alpha) {
      const double threshold = threshold_between(failing_alpha, passing_alpha, cutoff);
      const std::pair score{std::abs(passing * steps - wanted_), std::abs(threshold - cutoff)};
      if (score < best) std::tie(best, best_threshold) = std::pair{score, threshold};
    };

    std::int64_t passing = 0;
    double least_passing = 2;  // Above any alpha.
    for (int step = steps; step >= 0; --step) {
      if (counts_[step] == 0 && step > 0) continue;
      consider(passing, static_cast<double>(step) / steps, least_passing);
      passing += counts_[step];
      least_passing = static_cast<double>(step) / steps;
    }
    return static_cast<float>(cutoff / best_threshold);
  }

private:
  /// It keeps away from both alphas, if there is room, so that rounding to 8 bits moves neither across the cutoff.
  static double threshold_between(double failing, double passing, double cutoff) {
    const double room = (passing - failing) / 2, margin = 1 / (255 * cutoff);
    const double highest = passing - std::min(room, passing * margin);
    return std::min(std::max(cutoff, failing + std::min(room, failing * margin)), highest);
  }

  std::vector<std::int64_t> counts_ = std::vector<std::int64_t>(steps + 1);
  /// How many pixels should pass, in steps.
  std::int64_t wanted_ = 0, pixels_ = 0;
};

/// For each of the levels 1 to `last`, the gain of each slice.
std::vector<std::vector<float>> measure_gains(Expansion& node, const Wire& image, int last, Axes axes, float cutoff) {
  const Format pairs{.colours = 2, .light = Light::data};
  // An 8-bit alpha that equals the cutoff must pass, however it was rounded on its way to a float.
  const float lenient_cutoff = cutoff * (1 - 1e-6f);
  const Wire tested = node.add_point(
      formula_of<AlphaTest>(), {.inputs = {{image, image.format().working(image.format().light, Alpha::straight)}},
                                .format = pairs,
                                .constants = {lenient_cutoff}});
  const std::vector<Wire> levels = add_levels(node, {tested, pairs}, last, axes);

  std::vector<AlphaCensus> censuses(last);
  std::vector<std::vector<float>> gains(last);
  const auto look = [&](std::size_t level, const ConstPixels& band) {
    const Region &bounds = levels[level].bounds(), &part = band.region;
    const std::int64_t slices_together = axes == Axes::xyz ? bounds.depth : 1;
    AlphaCensus& census = censuses[level];
    for (std::int64_t z = part.z; z < part.back(); ++z) {
      for (std::int64_t y = part.y; y < part.bottom(); ++y) {
        census.count(
            {reinterpret_cast<const AlphaCensus::Sample*>(band.row(y, z)), static_cast<std::size_t>(part.width)});
      }
      if (census.pixels() < bounds.width * bounds.height * slices_together) continue;
      gains[level].insert(gains[level].end(), slices_together, census.gain(cutoff));
      census = {};
    }
  };
  node.scan(levels.front().with_smaller_levels({levels.begin() + 1, levels.end()}), AlphaCensus::format(), look);
  return gains;
}

/// Multiplies alpha by a gain for each slice, up to 1.
class ScaleAlpha : public AreaOp {
public:
  ScaleAlpha(Wire input, std::vector<float> gains) : input_(std::move(input)), gains_(std::move(gains)) {}

  AreaLayout layout() const override {
    const Format straight = input_.format().working(input_.format().light, Alpha::straight);
    return {.inputs = {{input_, straight}}, .outputs = {{input_.bounds(), straight, input_.metadata()}}};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const float gain = gains_[out.region.z - input_.bounds().z];
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      float* const row = out.row(y);
      std::copy_n(job.input().row(y), out.row_floats(), row);
      for (std::size_t i = out.channels - 1; i < out.row_floats(); i += out.channels) {
        row[i] = std::min(row[i] * gain, 1.0f);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region part = job.region();
    job.launch(
        {.source = kernels::scale_alpha, .kernel = "scale_alpha", .items = {part.width, part.height, part.depth}},
        {job.table(std::as_bytes(std::span{gains_})), static_cast<std::int32_t>(input_.bounds().z)});
  }

private:
  Wire input_;
  std::vector<float> gains_;
};

}  // namespace

void keep_coverage(Expansion& node, const Wire& image, std::vector<Wire>& levels, Axes axes, float cutoff) {
  if (levels.empty()) return;
  auto gains = measure_gains(node, image, static_cast<int>(levels.size()), axes, cutoff);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    levels[level] = node.add_area<ScaleAlpha>(levels[level], std::move(gains[level]));
  }
}

}  // namespace kiln::resample
