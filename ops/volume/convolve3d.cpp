#include "ops/volume/convolver.hpp"
#include "ops/volume/input_alpha.hpp"
#include "ops/volume/kernel_image.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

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
  const Params& params = node.params();
  if (params.is_set("weights")) throw Error("there are two kernels; drop either weights or aux");
  Kernel kernel = read_kernel(node, node.aux(), "the kernel on aux");
  if (params.is_set("size") && parse_size(params.text("size")) != kernel.size()) {
    throw Error(
        fmt::format("size is {}, but the kernel on aux is {}", params.text("size"), to_string(node.aux().bounds())));
  }
  return kernel;
}

Kernel kernel_of(Expansion& node) {
  Kernel kernel = node.optional_aux() ? kernel_on_aux(node) : typed_kernel(node.params());
  if (!kernel.totals().are_finite()) throw Error("the kernel has a weight that is infinite or not a number");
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
    const Format format = node.input().format().working(Light::linear, Alpha::premultiplied);
    const Convolver convolver{node, kernel, node.input().bounds(), node.params().choice<Edge>("abyss-policy")};
    Wire wire = convolver.convolve(node, node.input(), format);
    // Such a kernel would make whatever is opaque transparent.
    if (adds_up_to_zero(kernel)) wire = with_input_alpha(node, wire);
    Metadata metadata = wire.metadata();
    metadata.overshoot += overshoot_of(kernel) * (1 + 2 * metadata.overshoot);
    return wire.with_metadata(std::move(metadata));
  }
};

const RegisterOp<Convolve3d> convolve3d;

}  // namespace
}  // namespace kiln::volume
