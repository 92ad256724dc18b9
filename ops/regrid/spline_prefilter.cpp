// The usual prefilter of a B-spline is recursive, which would tie a voxel to its tile. But its response falls by a
// factor of 3.7 with each voxel (Unser, 1999), so a short convolution equals it as nearly as floats can tell.

#include "ops/regrid/spline_prefilter.hpp"

#include "kernels/mirror_margin.hpp"
#include "ops/blur/filter_pass.hpp"
#include "ops/blur/slice_pass.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::regrid {
namespace {

/// The weights beyond this radius add up to less than 1e-6.
constexpr int prefilter_radius = 11;
/// How far past a place the spline reads its coefficients.
constexpr int spline_radius = 2;

AxisFilter prefilter() {
  constexpr double pole = std::numbers::sqrt3 - 2;
  std::vector<double> weights;
  for (int x = -prefilter_radius; x <= prefilter_radius; ++x) weights.push_back(std::pow(pole, std::abs(x)));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return {.taps = 2 * prefilter_radius + 1, .offset = -prefilter_radius, .weights = {weights.begin(), weights.end()}};
}

/// The coordinate inside a side that stands at `at`, when the side is mirrored about its first and its last.
std::int64_t reflected(std::int64_t at, Interval side) {
  const std::int64_t period = std::max<std::int64_t>(2 * (side.length - 1), 1);
  const std::int64_t phase = std::abs(at - side.start) % period;
  return side.start + std::min(phase, period - phase);
}

/// Extends an image by mirroring. Unlike `Edge::mirror`, it does not repeat the outermost voxels.
class MirrorMargin final : public AreaOp {
public:
  MirrorMargin(Reading input, const Region& bounds)
      : input_(std::move(input)), bounds_(bounds), sides_(axes_of(input_.wire.bounds())) {}

  AreaLayout layout() const override {
    return {.inputs = {input_}, .outputs = {{bounds_, input_.format, input_.wire.metadata()}}, .volumetric = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    Axes needed = axes_of(output);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Interval part = needed[axis], side = sides_[axis];
      const std::int64_t first = std::min(part.start, 2 * side.last() - part.last());
      const std::int64_t last = std::max(part.last(), 2 * side.start - part.start);
      needed[axis] = Interval::between(std::max(first, side.start), std::min(last, side.last()) + 1);
    }
    return region_of(needed);
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        const std::int64_t from_y = reflected(y, sides_[1]), from_z = reflected(z, sides_[2]);
        for (std::int64_t x = out.region.x; x < out.region.right();) {
          const std::int64_t from_x = reflected(x, sides_[0]);
          const std::int64_t run = from_x == x ? std::min(sides_[0].end(), out.region.right()) - x : 1;
          std::copy_n(in.at(from_x, from_y, from_z), run * in.channels, out.at(x, y, z));
          x += run;
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region part = job.region();
    const auto side = [&](std::size_t axis) {
      return std::array{static_cast<int>(sides_[axis].start), static_cast<int>(sides_[axis].length)};
    };
    job.launch(
        {.source = kernels::mirror_margin, .kernel = "mirror_margin", .items = {part.width, part.height, part.depth}},
        {side(0), side(1), side(2)});
  }

private:
  Reading input_;
  Region bounds_;
  Axes sides_;
};

}  // namespace

Wire add_spline_coefficients(Expansion& node, const Reading& image, bool along_z) {
  const auto grown = [&](int across, int deep) {
    return image.wire.bounds().grown(across, across, along_z ? deep : 0);
  };
  const auto reading = [&](const Wire& wire) { return Reading{wire, image.format, Edge::clamp}; };
  constexpr int margin = spline_radius + prefilter_radius;

  const Wire mirrored = node.add_area<MirrorMargin>(reading(image.wire), grown(margin, margin));
  Wire slices = node.add_area<FilterPass>(reading(mirrored), prefilter(), prefilter(), grown(spline_radius, margin));
  if (!along_z) return slices;
  return node.add_area<SlicePass>(reading(slices), prefilter(), grown(spline_radius, spline_radius));
}

}  // namespace kiln::regrid
