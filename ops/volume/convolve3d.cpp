#include "ops/volume/convolution.hpp"
#include "ops/volume/kernel.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::volume {
namespace {

Kernel typed_kernel(const Params& params) {
  if (!params.has("weights")) throw Error("there is no kernel; set weights, or connect a kernel image to aux");
  Kernel kernel{parse_size(params.text("size")), params.numbers("weights")};
  const auto [x, y, z] = kernel.size;
  if (std::ssize(kernel.weights) != x * y * z) {
    throw Error(fmt::format("size {}x{}x{} needs {} weights, but there are {}", x, y, z, x * y * z,  //
                            kernel.weights.size()));
  }
  return kernel;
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
  Kernel kernel{checked_size(bounds.width, bounds.height, bounds.depth), {}};
  if (node.params().is_set("size") && parse_size(node.params().text("size")) != kernel.size) {
    throw Error(fmt::format("size is {}, but the kernel on aux is {}", node.params().text("size"), to_string(bounds)));
  }
  // A kernel is data, so a picture's samples count in ones, with no curve.
  const Format& stored = aux.format();
  const bool picture = !stored.is_data() && (stored.type == SampleType::u8 || stored.type == SampleType::u16);
  const double white = stored.type == SampleType::u8 ? 255 : 65535;
  node.scan(aux, stored.working(stored.light, Alpha::none), [&](std::size_t, const ConstPixels& band) {
    for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
      for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
        const auto* row = reinterpret_cast<const float*>(band.row(y, z));
        kernel.weights.insert(kernel.weights.end(), row, row + band.region.width);
      }
    }
  });
  if (picture) {
    for (double& weight : kernel.weights) weight = std::round(weight * white);
  }
  return kernel;
}

Kernel kernel_of(Expansion& node) {
  Kernel kernel = node.optional_aux() ? kernel_on_aux(node) : typed_kernel(node.params());
  const auto finite = [](double weight) { return std::isfinite(static_cast<float>(weight)); };
  if (!std::all_of(kernel.weights.begin(), kernel.weights.end(), finite)) {
    throw Error("the kernel has a weight that is infinite or not a number");
  }
  return node.params().boolean("normalize") ? normalised(std::move(kernel)) : kernel;
}

/// How far a kernel that keeps flat areas as they are can overshoot an edge. The negative results of any other kernel,
/// such as a derivative, are no overshoot but what it measures.
double overshoot_of(const Kernel& kernel) {
  constexpr double typing_error = 0.01;
  double sum = 0, negative = 0;
  for (const double weight : kernel.weights) {
    sum += weight;
    negative -= std::min(weight, 0.0);
  }
  return std::abs(sum - 1) <= typing_error ? negative + std::abs(sum - 1) : 0;
}

bool adds_up_to_zero(const Kernel& kernel) {
  constexpr double rounding_error = 1e-6;
  double sum = 0, size = 0;
  for (const double weight : kernel.weights) {
    sum += weight;
    size += std::abs(weight);
  }
  return std::abs(sum) <= rounding_error * size;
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
    const std::vector<Kernel> passes = passes_of(kernel);
    const Format format = node.input().format().working(Light::linear, Alpha::premultiplied);
    const auto edge = node.params().choice<Edge>("abyss-policy");

    Wire wire = node.input();
    for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
      // A pass changes a constant surround, so it must compute as much of that as the later ones read.
      Region bounds = node.input().bounds();
      if (edge == Edge::black || edge == Edge::white) {
        for (auto later = pass + 1; later != passes.end(); ++later) {
          bounds = bounds.grown(later->size[0] / 2, later->size[1] / 2, later->size[2] / 2);
        }
      }
      wire = node.add_area<Convolution>(Reading{wire, format, edge}, *pass, intersection(bounds, Region::everywhere()));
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
