#include "ops/volume/convolver.hpp"
#include "ops/volume/kernel_image.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/support/length_units.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace kiln::volume {
namespace {

/// Throws an Error if a PSF was sampled on another grid than the image. Its place in the world does not matter, and
/// nor does its spacing along an axis where it has one sample.
void require_spacing_of_image(const Wire& psf, const Metadata& image) {
  constexpr double tolerance = 1e-4;
  const Metadata& own = psf.metadata();
  if (!own.spacing || !image.spacing) return;
  const double unit = converted_length(1, plain_length_unit(own.unit), plain_length_unit(image.unit)).value_or(1);
  const Region& bounds = psf.bounds();
  const std::array matters{bounds.width > 1, bounds.height > 1, bounds.depth > 1 && !own.paged && !image.paged};
  const auto in_words = [](const Metadata& metadata) {
    return fmt::format("{:g}{}{}", fmt::join(*metadata.spacing, " x "), metadata.unit.empty() ? "" : " ",
                       metadata.unit);
  };
  for (std::size_t axis = 0; axis < matters.size(); ++axis) {
    const double ours = std::abs(image.spacing->at(axis)), theirs = std::abs(own.spacing->at(axis)) * unit;
    if (!matters.at(axis) || std::abs(ours - theirs) <= tolerance * std::max(ours, theirs)) continue;
    throw Error(
        fmt::format("the spacing of the input is {}, but that of the PSF on aux is {}; `resample` the PSF to the "
                    "input's spacing, or give `load` the right one",
                    in_words(image), in_words(own)));
  }
}

/// The point spread function on `aux`. Its weights add up to 1, and its sides are odd.
Kernel checked_psf(Expansion& node) {
  require_spacing_of_image(node.aux(), node.input().metadata());
  Kernel psf = read_kernel(node, node.aux(), "the PSF on aux");
  if (!psf.totals().are_finite()) throw Error("the PSF on aux has a value that is infinite or not a number");
  if (const double least = std::ranges::min(psf.weights()); least < 0) {
    throw Error(
        fmt::format("the PSF on aux has negative values, down to {:g}, and light cannot be negative; "
                    "`expression formula='max(in, 0)'` clips them",
                    least));
  }
  if (psf.totals().sum == 0) throw Error("the PSF on aux has a sum of zero, so it cannot be normalised");
  return std::move(psf).normalised().with_odd_sides();
}

/// The iteration is defined for amounts of light. Any other sample counts as zero.
struct ObservedLight {
  template <class F>
  static F channel(F in) {
    return max(F{0}, where(in <= FLT_MAX, in, 0));
  }
};

/// Divides or multiplies an image by a convolution. The engine fuses this into the convolution's kernels, which take
/// seconds to build. With one formula for both halves of an iteration, they are built once.
struct QuotientOrProduct {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F image, F convolved, F divides) {
    // Where the blurred estimate is zero, the quotient only ever multiplies zeros. It must merely be finite.
    const F quotient = where(convolved > 0, quick_quotient(image, convolved), 0);
    const F result = where(divides != 0, quotient, image * convolved);
    // Dark parts of the estimate keep falling, and a processor is very slow at subnormal numbers.
    constexpr float negligible = 1e-30f;
    return where(result > negligible, min(result, FLT_MAX), 0);
  }
};

struct Deconvolve {
  static constexpr OpInfo info{.name = "deconvolve",
                               .summary = "Undoes the blur of a known PSF, by the Richardson-Lucy iteration.",
                               .tolerance = 1e-4};  // the rounding errors of all iterations add up
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The blurred image. Samples that are negative or not finite count as zero."},
      {.name = "aux", .doc = "The point spread function (PSF): the image of one point, in the middle of its bounds."}};
  static constexpr Param params[]{
      {.name = "iterations",
       .type = ParamType::integer,
       .initial = 10,
       .min = 1,
       .max = 1000,
       .example = 2,
       .doc = "More give a sharper result, with more noise."},
      {.name = "abyss-policy",
       .type = ParamType::choice,
       .initial = "mirror",
       .choices = edge_choices,
       .doc = "What lies outside the input."},
  };

  static Wire expand(Expansion& node) {
    const Kernel psf = checked_psf(node), flipped = psf.flipped();
    const Region& bounds = node.input().bounds();
    const auto edge = node.params().choice<Edge>("abyss-policy");
    const Convolver blur{node, psf, bounds, edge, Purpose::deconvolution};
    const bool is_symmetric = std::ranges::equal(psf.weights(), flipped.weights());
    const Convolver correlation = is_symmetric ? blur : Convolver{node, flipped, bounds, edge, Purpose::deconvolution};

    // Each formula passes on the alpha of its first image, so the result has the input's.
    const Format format = node.input().format().working(Light::linear, Alpha::premultiplied);
    const auto combined = [&](const Wire& image, const Wire& convolved, bool divides) {
      return node.add_point(formula_of<QuotientOrProduct>(),
                            {{{image, format}, {convolved, format}}, format, {divides ? 1.0f : 0.0f}});
    };
    const Wire observed = node.add_point(formula_of<ObservedLight>(), {{{node.input(), format}}, format});
    Wire estimate = observed;
    for (std::int64_t done = 0; done < node.params().integer("iterations"); ++done) {
      const Wire quotient = combined(observed, blur.convolve(node, estimate, format), true);
      estimate = combined(estimate, correlation.convolve(node, quotient, format), false);
    }
    return estimate;
  }
};

const RegisterOp<Deconvolve> deconvolve;

}  // namespace
}  // namespace kiln::volume
