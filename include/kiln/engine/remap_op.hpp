#pragma once

#include <kiln/engine/point_op.hpp>
#include <kiln/engine/texture.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace kiln {

namespace detail {

/// Runs a remap's formula along a row of planes.
template <class Op>
struct RemapLoop {
  static constexpr bool has_texture = Signature<Op, Traced>::has_texture;
  static constexpr std::size_t together = has_texture ? 1 : RowLoop<Op>::together;

  template <class F>
  static void run(const float* const* in, float* const* out, const float* constants, std::size_t count,
                  const TexturePlanes* texture) {
    if constexpr (has_texture) {
      using Shape = Signature<Op, F>;
      std::array<const float*, Shape::planes + 1> from{};
      std::array<float, Shape::constants + 1> k{};
      std::copy_n(in, Shape::planes, from.begin());
      std::copy_n(constants, Shape::constants, k.begin());
      using Row = TextureRow<VectorRow<F, Shape::planes, Shape::constants>, const TexturePlanes>;
      for (std::size_t x = 0; x < count; x += F::count) {
        const std::array result = Shape::call(Row{{from, k, constants, {}, x}, texture});
        for (std::size_t i = 0; i < result.size(); ++i) result[i].store(out[i] + x);
      }
    } else {
      RowLoop<Op>::template run<F>(in, out, constants, count);
    }
  }
};

/// Runs a remap's formula on intervals, and notes where it samples.
template <class Op>
Sources find_sources(const Sources::Box& positions, const float* constants) {
  using Shape = Signature<Op, FloatInterval>;
  Sources sources;
  [[maybe_unused]] const auto result = Shape::call(TextureRow<IntervalRow, Sources>{
      {Shape::planes, constants, Shape::starts[Shape::after_inputs], positions}, &sources});
  if constexpr (!Shape::has_texture) sources.add(result);
  return sources;
}

}  // namespace detail

/// A remap's arithmetic. Only `remap_of` makes one, and only the engine reads its fields.
struct RemapFormula : detail::FormulaCode {
  using Span = void (*)(const float* const* in, float* const* out, const float* constants, std::size_t count,
                        const detail::TexturePlanes* texture);

  std::array<Span, simd_levels> spans{};
  bool has_frame = false, has_texture = false;
  detail::Sources (*find_sources)(const detail::Sources::Box& positions, const float* constants) = nullptr;
};

/// Compiles the remap formula of `Op`. It either says where in the input each pixel of the output comes from, or reads
/// the input wherever it likes and returns the pixel:
///
///     template <class F> static Position<F> source(Position<F> to, Frame<F> frame, ...);
///     template <class F> static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame, ...);
///
/// Positions count from the input's first pixel, and pixels lie at whole numbers. So returning `to` or `in(to)` copies
/// the image. A position that is NaN gives zero. The Frame may be left out, and the rest is as `formula_of` describes.
/// An Rgba<F> before `to` is the pixel of a map: another image, which is read at the output's own position.
///
/// The engine works out which part of the input a tile can need. It knows nothing of the values of pixels, tables and
/// integers, so it holds all of the input in memory unless the formula puts them through `clamp`.
template <class Op>
const RemapFormula& remap_of() {
  using Shape = detail::Signature<Op, detail::Traced>;
  static_assert(Shape::is_remap,
                "A remap's formula is `template <class F> static Position<F> source(...)`, or a `pixel` whose first "
                "argument is a Texture<F>.");
  static const RemapFormula formula{detail::traced_code<Op>(),
                                    detail::AtEachLevel<detail::RemapLoop<Op>, RemapFormula::Span>::all,
                                    Shape::has_frame, Shape::has_texture, &detail::find_sources<Op>};
  return formula;
}

/// What a remap formula is applied to.
struct RemapLayout {
  /// The image that is sampled.
  Reading image;
  std::vector<Reading> maps{};
  /// As in PointLayout, but without the Frame, which the engine supplies.
  std::vector<float> constants{}, table{};
  Sampler sampler = Sampler::linear;
  /// For `source`: where it shrinks the image, each pixel averages what it covers. That avoids moire, and takes five
  /// calls of the formula for each pixel. With maps, those read one pixel to each side.
  bool averages = false;
  /// Whether the formula moves along z too. Otherwise each slice is remapped on its own.
  bool volumetric = false;
  /// By default those of the image.
  std::optional<Region> bounds{};
  /// For `source`: a pixel that stays where it is, at its own size, is copied, so that no sampler softens it.
  bool copies_unmoved = false;
  /// For `averages`: the source's x jumps by the image's width along some line, and that is no reduction.
  bool has_seam = false;
  /// For `pixel`: the channels, light and alpha of its result. By default they are those in which the image is read.
  std::optional<Format> format{};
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
