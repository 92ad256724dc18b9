// The ops that compare an image with a blur of it.

#include <kiln/engine/point_op.hpp>

namespace kiln::effect {
namespace {

Wire blurred(Expansion& node, const Wire& wire, double std_dev) {
  return node.add("gaussian-blur", {wire}, {{"std-dev", std_dev}, {"std-dev-z", 0}});
}

struct Contrast {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F blur) {
    return 2 * abs(in - blur);
  }
};

struct MaskedSharpening {
  static constexpr int inputs = 3;

  template <class F>
  static F channel(F in, F blur, F mask, F scale) {
    return in + scale * (in - blur) * mask;
  }
};

struct UnsharpMask {
  static constexpr OpInfo info{.name = "unsharp-mask",
                               .summary = "Sharpens by adding the difference from a blurred copy.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "std-dev", .initial = 3, .min = 0, .max = 1500, .unit = "pixels", .example = 0.8,
       .doc = "The blur's standard deviation, which is the size of the detail that is raised."},
      {.name = "scale", .initial = 0.5, .min = 0, .max = 300, .example = 2, .doc = "How much of the difference to add."},
      {.name = "threshold", .initial = 0, .min = 0, .example = 0.6,
       .doc = "Sharpens only near where twice the difference reaches this encoded luminance, or this value of data."}};
  // clang-format on
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F blur, F scale) {
    return in + scale * (in - blur);
  }

  static Wire expand(Expansion& node) {
    const Wire sharp = sharpened(node);
    Metadata metadata = sharp.metadata();
    metadata.overshoot += node.params().number("scale") * (1 + 2 * metadata.overshoot);
    return sharp.with_metadata(std::move(metadata));
  }

  static Wire sharpened(Expansion& node) {
    constexpr double no_threshold = 1e-4;
    const Format format = node.input().format().working(Light::linear, Alpha::straight);
    const Wire blur = blurred(node, node.input(), node.params().number("std-dev"));
    const std::vector scale{static_cast<float>(node.params().number("scale"))};
    PointLayout layout{{{node.input(), format}, {blur, format}}, format, scale};
    const double threshold = node.params().number("threshold");
    if (threshold <= no_threshold) return node.add_point(formula_of<UnsharpMask>(), layout);

    const Wire contrast = node.add_point(formula_of<Contrast>(), {layout.inputs, format});
    layout.inputs.push_back({blurred(node, node.add("threshold", {contrast}, {{"value", threshold}}), 1), format});
    return node.add_point(formula_of<MaskedSharpening>(), layout);
  }
};

struct DifferenceOfGaussians {
  static constexpr OpInfo info{.name = "difference-of-gaussians",
                               .summary = "Subtracts one blur from another, which leaves the detail between them."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius1", .initial = 1, .min = 0, .max = 1000, .unit = "pixels", .example = 0.5,
       .doc = "The standard deviation of the first blur."},
      {.name = "radius2", .initial = 2, .min = 0, .max = 1000, .unit = "pixels", .example = 4,
       .doc = "That of the blur which is subtracted."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    return node.add("subtract", {blurred(node, node.input(), node.params().number("radius1")),
                                 blurred(node, node.input(), node.params().number("radius2"))});
  }
};

/// Lays the inverted blur over the input at half its opacity.
struct HalfInverse {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> blur) {
    const F above = blur.a * 0.5f, alpha = above + (1 - above) * in.a;
    const F share = where(alpha == 0, 0, above / alpha);
    return {mix(in.r, 1 - blur.r, share), mix(in.g, 1 - blur.g, share), mix(in.b, 1 - blur.b, share), alpha};
  }
};

/// Scales and offsets a value, and raises its magnitude to a power. It keeps the sign, and a NaN.
struct SignedPower {
  template <class F>
  static F channel(F in, F gain, F offset, F exponent) {
    const F x = in * gain + offset, power = pow_of_curve(abs(x), exponent);
    return where(x > 0, power, where(x < 0, -power, x));
  }
};

struct HighPass {
  static constexpr OpInfo info{.name = "high-pass",
                               .summary = "Keeps only the fine detail, around middle grey, or around 0 in data."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "std-dev", .initial = 4, .min = 0, .max = 1500, .unit = "pixels", .example = 0.9,
       .doc = "The standard deviation of the blur that is taken away."},
      {.name = "contrast", .initial = 1, .min = 0, .max = 5, .example = 2.5, .doc = "Multiplies the detail."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const Wire blur = blurred(node, input, node.params().number("std-dev"));
    const double contrast = node.params().number("contrast");
    if (input.format().is_data())
      return node.add("multiply", {node.add("subtract", {input, blur})}, {{"value", contrast}});

    const Format encoded = input.format().working(Light::encoded, Alpha::straight);
    const Format linear = input.format().working(Light::linear, Alpha::straight);
    const Wire mixed = node.add_point(formula_of<HalfInverse>(), {{{input, encoded}, {blur, encoded}}, encoded});
    // The contrast applies under a plain gamma of 2.2, about its middle.
    const auto gain = static_cast<float>(contrast);
    const Wire bent = node.add_point(formula_of<SignedPower>(), {{{mixed, linear}}, linear, {1, 0, 0.4545f}});
    return node.add_point(formula_of<SignedPower>(), {{{bent, linear}}, linear, {gain, (1 - gain) / 2, 2.2f}});
  }
};

const RegisterOp<UnsharpMask> unsharp_mask;
const RegisterOp<DifferenceOfGaussians> difference_of_gaussians;
const RegisterOp<HighPass> high_pass;

}  // namespace
}  // namespace kiln::effect
