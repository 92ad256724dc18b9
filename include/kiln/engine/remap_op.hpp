#pragma once

#include <kiln/engine/point_op.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace kiln {

/// How an image is read between its pixels.
enum class Sampler : std::uint8_t {
  /// The nearest pixel, unchanged.
  nearest,
  linear,
  /// A soft cubic, as in the transforms.
  cubic,
  /// A sharp curve that passes through the pixels and never overshoots them. It cannot mix slices.
  nohalo,
  /// A sharp cubic that passes through the pixels, and may overshoot.
  catmull_rom
};

/// The `choices` of a parameter that picks a Sampler.
inline constexpr const char* sampler_choices = "nearest linear cubic nohalo catmull-rom";

/// A remap's arithmetic. Only `remap_of` makes one, and only the engine reads its fields.
struct RemapFormula : Formula {
  using Box = std::array<detail::FloatInterval, 3>;

  bool has_frame = false;
  /// A box that holds the sources of all the positions in another.
  Box (*sources_of)(const Box& positions, const float* constants) = nullptr;
};

/// Compiles the remap formula of `Op`, which says where in the input each pixel of the output comes from:
///
///     template <class F> static Position<F> source(Position<F> to, Frame<F> frame, ...);
///
/// Both positions count from the input's first pixel, and pixels lie at whole numbers. So returning `to` copies the
/// image. A source that is NaN gives zero. The Frame may be left out, and the rest is as `formula_of` describes.
/// An Rgba<F> before `to` is the pixel of a map: another image, which is read at the output's own position.
///
/// The engine works out which part of the input a tile can need. It knows nothing of the values of maps, tables and
/// integers, so it holds all of the input in memory unless the formula puts them through `clamp`.
template <class Op>
const RemapFormula& remap_of() {
  static_assert(detail::HasSource<Op>, "A remap's formula is `template <class F> static Position<F> source(...)`.");
  using Shape = detail::Signature<Op, detail::FloatInterval>;
  static const RemapFormula formula{
      {detail::traced_code<Op>(), detail::AtEachLevel<detail::RowLoop<Op>, Formula::Span>::all},
      Shape::has_frame,
      [](const RemapFormula::Box& positions, const float* constants) {
        return Shape::call(detail::IntervalRow{Shape::planes, constants, Shape::starts[Shape::inputs], positions});
      }};
  return formula;
}

/// What a remap formula is applied to.
struct RemapLayout {
  /// The image that is sampled. The result has the format in which it is read.
  Reading image;
  std::vector<Reading> maps{};
  /// As in PointLayout, but without the Frame, which the engine supplies.
  std::vector<float> constants{}, table{};
  Sampler sampler = Sampler::linear;
  /// Where the remap shrinks the image, each pixel averages all that it covers, up to 27 pixels across. That avoids
  /// moire, and takes five calls of the formula for each pixel.
  bool averages = false;
  /// Whether the formula moves along z too. Otherwise each slice is remapped on its own.
  bool volumetric = false;
  /// By default those of the image.
  std::optional<Region> bounds{};
};

/// Adds a remap to a node.
KILN_API Wire add_remap(Expansion& node, const RemapFormula& formula, RemapLayout layout);

/// A constant of this type registers a remap op. `Op` is as for RegisterPointOp, with a formula as
/// `remap_of` describes. Any inputs after the main one are maps, which it sees encoded and with straight alpha.
///
/// It samples with `Sampler::linear`, and the image's edge is repeated. To change that, declare `static constexpr`
/// members `sampler` or `edge`, or `averages` or `volumetric` as in RemapLayout.
template <class Op>
struct RegisterRemapOp {
  RegisterRemapOp() noexcept { register_op(definition_of<Op>(&expand)); }

private:
  static Wire expand(Expansion& node) {
    RemapLayout layout{working_reading(node.input(), Op::info.light, Alpha::premultiplied, detail::edge_of<Op>())};
    for (const std::optional<Wire>& map : node.inputs().subspan(1)) {
      if (map) layout.maps.push_back({*map, map->format().working(Light::encoded, Alpha::straight)});
    }
    detail::prepare<Op>(node, layout.image.format, layout);
    if constexpr (requires { Op::sampler; }) layout.sampler = Op::sampler;
    if constexpr (requires { Op::averages; }) layout.averages = Op::averages;
    if constexpr (requires { Op::volumetric; }) layout.volumetric = Op::volumetric;
    return add_remap(node, remap_of<Op>(), std::move(layout));
  }
};

}  // namespace kiln
