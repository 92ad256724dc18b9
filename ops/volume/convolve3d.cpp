#include "ops/volume/convolution.hpp"
#include "ops/volume/fft/fft_kernel.hpp"
#include "ops/volume/kernel.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <cfloat>
#include <cmath>

namespace kiln::volume {
namespace {

Kernel typed_kernel(const Params& params) {
  if (!params.has("weights")) throw Error("there is no kernel; set weights, or connect a kernel image to aux");
  const auto [x, y, z] = parse_size(params.text("size"));
  const std::vector<double>& weights = params.numbers("weights");
  if (std::ssize(weights) != x * y * z) {
    throw Error(fmt::format("size {}x{}x{} needs {} weights, but there are {}", x, y, z, x * y * z, weights.size()));
  }
  return {{x, y, z}, weights};
}

Kernel kernel_on_aux(Expansion& node) {
  const Wire& aux = node.aux();
  const Region& bounds = aux.bounds();
  if (node.params().is_set("weights")) throw Error("there are two kernels; drop either weights or aux");
  if (!bounds.bounded()) throw Error("the kernel on aux has no edges; crop it");
  if (aux.format().channels() != 1) {
    throw Error(fmt::format("the kernel on aux must have one channel, not {}; load a small .npy volume with axes=zyx",
                            aux.format().channels()));
  }
  const Kernel::Size size = checked_size(bounds.width, bounds.height, bounds.depth);
  if (node.params().is_set("size") && parse_size(node.params().text("size")) != size) {
    throw Error(fmt::format("size is {}, but the kernel on aux is {}", node.params().text("size"), to_string(bounds)));
  }
  // A kernel is data, so a picture's samples count in ones, with no curve.
  const Format& stored = aux.format();
  const bool picture = !stored.is_data() && (stored.type == SampleType::u8 || stored.type == SampleType::u16);
  const double white = stored.type == SampleType::u8 ? 255 : 65535;
  std::vector<double> weights;
  weights.reserve(bounds.pixels());
  node.scan(aux, stored.working(stored.light, Alpha::none), [&](std::size_t, const ConstPixels& band) {
    for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
      for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
        const auto* row = reinterpret_cast<const float*>(band.row(y, z));
        weights.insert(weights.end(), row, row + band.region.width);
      }
    }
  });
  if (picture) {
    for (double& weight : weights) weight = std::round(weight * white);
  }
  return {size, std::move(weights)};
}

Kernel kernel_of(Expansion& node) {
  Kernel kernel = node.optional_aux() ? kernel_on_aux(node) : typed_kernel(node.params());
  if (std::isnan(kernel.totals().magnitude) || kernel.totals().largest > FLT_MAX) {
    throw Error("the kernel has a weight that is infinite or not a number");
  }
  if (node.params().boolean("normalize")) return std::move(kernel).normalised();
  return kernel;
}

/// How far a kernel that keeps flat areas as they are can overshoot an edge. The negative results of any other kernel,
/// such as a derivative, are no overshoot but what it measures.
double overshoot_of(const Kernel& kernel) {
  constexpr double typing_error = 0.01;
  const double gain_error = std::abs(kernel.totals().sum - 1);
  return gain_error <= typing_error ? kernel.totals().negative() + gain_error : 0;
}

bool adds_up_to_zero(const Kernel& kernel) {
  constexpr double rounding_error = 1e-6;
  return std::abs(kernel.totals().sum) <= rounding_error * kernel.totals().magnitude;
}

/// Adds one pass of a kernel, by the method that is quicker for it.
Wire add_pass(Expansion& node, const Reading& input, const Kernel& kernel, const Region& bounds) {
  if (bounds.empty() || !FftKernel::suits(kernel)) return node.add_area<Convolution>(input, kernel, bounds);
  return FftKernel{node, kernel, bounds}.convolve(node, input);
}

/// Gives the convolved colours, which are weighted by alpha already, the alpha of the input.
struct WithInputAlpha {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> convolved, Rgba<F> input) {
    return {convolved.r, convolved.g, convolved.b, input.a};
  }
};

struct Convolve3d {
  static constexpr OpInfo info{.name = "convolve3d",
                               .summary = "Convolves a volume with a kernel of any size, typed or on aux.",
                               .aux = Pad::optional};
  static constexpr Param params[]{
      {.name = "size",
       .type = ParamType::text,
       .initial = "3x3x3",
       .example = "9x1x3",
       .doc = "The kernel's sides along x, y and z."},
      {.name = "weights",
       .type = ParamType::numbers,
       .example = "0 0 0  0 .1 0  0 0 0   0 .1 0  .1 .4 .1  0 .1 0   0 0 0  0 .1 0  0 0 0",
       .doc = "The kernel, with x running fastest, unless it is the image on aux."},
      {.name = "abyss-policy",
       .type = ParamType::choice,
       .initial = "clamp",
       .choices = edge_choices,
       .example = "mirror",
       .doc = "What lies outside the input."},
      {.name = "normalize",
       .type = ParamType::boolean,
       .initial = false,
       .example = true,
       .doc = "Scales the weights to add up to 1."},
  };

  static Wire expand(Expansion& node) {
    const Kernel kernel = kernel_of(node);
    const std::vector<Kernel> lines = separated(kernel);
    const std::span<const Kernel> passes = lines.empty() ? std::span{&kernel, 1} : std::span{lines};
    const Format format = node.input().format().working(Light::linear, Alpha::premultiplied);
    const auto edge = node.params().choice<Edge>("abyss-policy");

    Wire wire = node.input();
    for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
      // A pass changes a constant surround, so it must compute as much of that as the later ones read.
      Region bounds = node.input().bounds();
      if (edge == Edge::black || edge == Edge::white) {
        for (auto later = pass + 1; later != passes.end(); ++later) {
          bounds = bounds.grown(later->size()[0] / 2, later->size()[1] / 2, later->size()[2] / 2);
        }
      }
      wire = add_pass(node, {wire, format, edge}, *pass, intersection(bounds, Region::everywhere()));
    }
    // Such a kernel would make whatever is opaque transparent.
    if (format.has_alpha() && adds_up_to_zero(kernel)) {
      const Format straight = format.working(Light::linear, Alpha::straight);
      wire = node.add_point(formula_of<WithInputAlpha>(), {{{wire, format}, {node.input(), format}}, straight});
    }
    Metadata metadata = wire.metadata();
    metadata.overshoot += overshoot_of(kernel) * (1 + 2 * metadata.overshoot);
    return wire.with_metadata(std::move(metadata));
  }
};

const RegisterOp<Convolve3d> convolve3d;

}  // namespace
}  // namespace kiln::volume
