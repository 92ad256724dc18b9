// Porter and Duff's twelve operators. Each adds a share of the source to a share of the backdrop.

#include "ops/composite/layers.hpp"

namespace kiln::composite {
namespace {

/// How much of one layer is kept, given the alpha of the other: `alone + slope * alpha`.
struct Share {
  float alone, slope;
};

constexpr Share none{0, 0}, all{1, 0}, inside{0, 1}, outside{1, -1};

struct SumOfShares {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above, F above_alone, F above_slope, F below_alone, F below_slope) {
    const F s = above_alone + above_slope * below.a, d = below_alone + below_slope * above.a;
    return {above.r * s + below.r * d, above.g * s + below.g * d, above.b * s + below.b * d, above.a * s + below.a * d};
  }
};

struct WholeLayer {
  template <class F>
  static Rgba<F> pixel(Rgba<F> layer) {
    return layer;
  }
};

Wire add_shares(Expansion& node, Share source, Share backdrop, bool keeps_bounds) {
  if (node.optional_input() && !node.optional_aux() && backdrop.alone == 1) return node.input();
  if (node.optional_aux() && !node.optional_input() && source.alone == 1) return node.aux();
  PointLayout layers = premultiplied_layers(node);
  layers.constants = {source.alone, source.slope, backdrop.alone, backdrop.slope};
  if (keeps_bounds) layers.bounds = layers.inputs.front().wire.bounds();
  const bool stays_opaque = backdrop.alone == 1 && source.alone + source.slope + backdrop.slope == 0;
  if (stays_opaque) drop_needless_alpha(layers);
  Wire sum = node.add_point(formula_of<SumOfShares>(), layers);
  if (source.slope != 0 || backdrop.slope != 0 || sum.bounds().depth > 1) return sum;

  // At most one layer shows, so the sum serves only to describe the result, and what is hidden is never computed.
  Reading shown = source.alone == 1 ? layers.inputs.back() : layers.inputs.front();
  if (source.alone + backdrop.alone == 0) shown.wire = node.add_copy(shown.wire, shown.wire.format(), {});
  return node.add_point(formula_of<WholeLayer>(), {.inputs = {shown}, .format = layers.format, .bounds = sum.bounds()})
      .with_metadata(sum.metadata());
}

/// The result covers both layers, unless it keeps the backdrop's bounds.
template <const Share& Source, const Share& Backdrop, bool KeepsBounds = false>
struct Operator {
  static constexpr Param params[]{srgb_param};
  static Wire expand(Expansion& node) { return add_shares(node, Source, Backdrop, KeepsBounds); }
};

struct Over : Operator<all, outside> {
  static constexpr OpInfo info{.name = "over",
                               .aliases = "src-over",
                               .summary = "Lays aux over the input.",
                               .input = Pad::optional,
                               .aux = Pad::optional};
};
struct DstOver : Operator<outside, all> {
  static constexpr OpInfo info = layer_op("dst-over", "Lays aux under the input.");
};
struct Src : Operator<all, none> {
  static constexpr OpInfo info = layer_op("src", "Keeps only aux, in bounds that cover both.");
};
struct Dst : Operator<none, all> {
  static constexpr OpInfo info = layer_op("dst", "Keeps only the input, in bounds that cover both.");
};
struct Clear : Operator<none, none> {
  static constexpr OpInfo info = layer_op("clear", "Keeps neither the input nor aux, in bounds that cover both.");
};
struct SrcIn : Operator<inside, none, true> {
  static constexpr OpInfo info = layer_op("src-in", "Keeps aux where the input is, in the input's bounds.");
};
struct DstIn : Operator<none, inside> {
  static constexpr OpInfo info = layer_op("dst-in", "Keeps the input where aux is.");
};
struct SrcOut : Operator<outside, none> {
  static constexpr OpInfo info = layer_op("src-out", "Keeps aux where the input is not.");
};
struct DstOut : Operator<none, outside> {
  static constexpr OpInfo info = layer_op("dst-out", "Keeps the input where aux is not.");
};
struct SrcAtop : Operator<inside, outside> {
  static constexpr OpInfo info = layer_op("src-atop", "Lays aux over the input, but only where the input is.");
};
struct DstAtop : Operator<outside, inside> {
  static constexpr OpInfo info = layer_op("dst-atop", "Lays the input over aux, but only where aux is.");
};
struct Xor : Operator<outside, outside> {
  static constexpr OpInfo info = layer_op("xor", "Keeps each of the input and aux where the other is not.");
};

const RegisterOp<Over> over;
const RegisterOp<DstOver> dst_over;
const RegisterOp<Src> src;
const RegisterOp<Dst> dst;
const RegisterOp<Clear> clear;
const RegisterOp<SrcIn> src_in;
const RegisterOp<DstIn> dst_in;
const RegisterOp<SrcOut> src_out;
const RegisterOp<DstOut> dst_out;
const RegisterOp<SrcAtop> src_atop;
const RegisterOp<DstAtop> dst_atop;
const RegisterOp<Xor> exclusive_or;

}  // namespace
}  // namespace kiln::composite
