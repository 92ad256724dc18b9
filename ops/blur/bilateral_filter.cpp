#include "kernels/bilateral_filter.hpp"

#include "ops/blur/lines.hpp"
#include "ops/edge/white.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/vectorised.hpp>

#include <cmath>
#include <numbers>

namespace kiln::blur {
namespace {

/// A neighbour weighs 2 to the power of minus these two, times its squared distances in space and in value.
struct Falloff {
  float space = 0, value = 0;
};

/// Each channel of an image apart, with room for a vector to run past the end.
struct Planes {
  float* data;
  std::ptrdiff_t row_stride, plane_stride;
};

Planes planes_of(const ConstFloats& in, Job& job) {
  constexpr std::ptrdiff_t widest_vector = 16;
  // An odd number of cache lines, so that the planes do not compete for the same cache sets.
  const std::ptrdiff_t plane = ((in.region.pixels() / widest_vector + 2) | 1) * widest_vector;
  const Planes planes{job.scratch(plane * in.channels).data(), in.region.width, plane};
  with_channels(in.channels, [&](auto channels) {
    for (std::size_t c = 0; c < channels; ++c) {
      float* to = planes.data + c * plane;
      for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y) {
        const float* from = in.row(y) + c;
        for (std::int64_t x = 0; x < in.region.width; ++x) *to++ = from[x * channels];
      }
      std::fill(to, planes.data + (c + 1) * plane, 0.0f);
    }
  });
  return planes;
}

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
    reach_ = static_cast<int>(std::min(radius_, std::ceil(felt)));
    // A difference in grey is one in each of red, green and blue.
    const int copies = format.is_data() ? 1 : 3 / format.colours;
    const double white = edge::white_of(node.input());
    const double preservation = node.params().number("edge-preservation") / (white * white);
    falloff_ = {static_cast<float>(std::numbers::log2e / (2 * radius_)),
                static_cast<float>(std::numbers::log2e * copies * preservation)};
  }

  AreaLayout layout() const override {
    const Region& bounds = input_.wire.bounds();
    const auto margin = bounds.empty() ? 0 : static_cast<std::int64_t>(std::ceil(radius_));
    return {.inputs = {input_},
            .outputs = {{bounds.grown(margin, margin), input_.format, input_.wire.metadata()}},
            .work = 6.0 * (2 * reach_ + 1) * (2 * reach_ + 1)};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return output.grown(reach_, reach_); }

  void process(Job& job) const override {
    if (input_.format.has_alpha()) return input_.format.colours == 1 ? filter<2, 1>(job) : filter<4, 3>(job);
    with_channels(input_.format.colours, [&]<class Count>(Count) { filter<Count::value, Count::value>(job); });
  }

  void cl_process(ClJob& job) const override {
    const Region out = job.region();
    job.launch({.source = kernels::bilateral_filter,
                .kernel = "bilateral_filter",
                .defines = {{"COLOURS", input_.format.colours}},
                .items = {out.width, out.height, out.depth}},
               {reach_, falloff_.space, falloff_.value});
  }

private:
  template <std::size_t Channels, std::size_t Colours>
  void filter(Job& job) const {
    const Planes planes = planes_of(job.input(), job);
    const Floats& out = job.output();
    vectorised(job.simd(), [&]<class F>() {
      for (std::int64_t y = 0; y < out.region.height; ++y) {
        float* to = out.row(out.region.y + y);
        for (std::int64_t x = 0; x < out.region.width; x += F::count) {
          float means[Channels][F::count];
          mean_around<F, Channels, Colours>(planes, planes.data + (y + reach_) * planes.row_stride + x + reach_, means);
          for (std::int64_t i = 0; i < std::min<std::int64_t>(F::count, out.region.width - x); ++i) {
            for (std::size_t c = 0; c < Channels; ++c) *to++ = means[c][i];
          }
        }
      }
    });
  }

  template <class F, std::size_t Channels, std::size_t Colours>
  void mean_around(const Planes& planes, const float* centre, float (&means)[Channels][F::count]) const {
    // Far below any weight that counts, and far above the denormals, which are slow.
    constexpr float least_exponent = -60;
    // The last of each is the weight. Summing each row apart keeps the rounding error small.
    F whole[Channels + 1];
    for (int dy = -reach_; dy <= reach_; ++dy) {
      F row[Channels + 1];
      for (int dx = -reach_; dx <= reach_; ++dx) {
        const auto channel = [&](std::size_t c) {
          return F::load(centre + c * planes.plane_stride + dy * planes.row_stride + dx);
        };
        F distance;
        for (std::size_t c = 0; c < Colours; ++c) {
          const F difference = channel(c) - F::load(centre + c * planes.plane_stride);
          distance += difference * difference;
        }
        const float by_space = -falloff_.space * static_cast<float>(dx * dx + dy * dy);
        const F weight = exp2_in_range(max(by_space - distance * falloff_.value, least_exponent));
        for (std::size_t c = 0; c < Channels; ++c) row[c] += weight * channel(c);
        row[Channels] += weight;
      }
      for (std::size_t c = 0; c <= Channels; ++c) whole[c] += row[c];
    }
    for (std::size_t c = 0; c < Channels; ++c) (whole[c] / whole[Channels]).store(means[c]);
  }

  Reading input_;
  double radius_;
  int reach_ = 0;
  Falloff falloff_;
};

const RegisterOp<BilateralFilter> bilateral_filter;

}  // namespace
}  // namespace kiln::blur
