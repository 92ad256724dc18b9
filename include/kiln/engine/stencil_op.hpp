#pragma once

#include <kiln/engine/point_op.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace kiln {

namespace detail {

/// What a stencil reads of one input: the least and the greatest offset along each axis, and how many pixels in all.
struct KILN_API Reach {
  static constexpr std::int64_t most_taps = 1 << 24;

  std::array<int, 3> low{}, high{};
  std::int64_t taps = 0;

  void add(const std::array<int, 3>& offset) {
    for (std::size_t axis = 0; axis < offset.size(); ++axis) {
      low[axis] = std::min(low[axis], offset[axis]);
      high[axis] = std::max(high[axis], offset[axis]);
    }
    if (++taps > most_taps) refuse();
  }

private:
  [[noreturn]] static void refuse();
};

/// Where a Window gets its pixels on the CPU: from a plane for each channel.
template <class F>
struct WindowSource {
  const float* const* planes;
  PlaneStrides strides;
  std::size_t x;

  template <class Pixel>
  Pixel read(int dx, int dy, int dz) const {
    const std::ptrdiff_t at =
        static_cast<std::ptrdiff_t>(x) + dx * strides.pixel + dy * strides.row + dz * strides.slice;
    if constexpr (std::is_same_v<Pixel, F>) {
      return F::load(planes[0] + at);
    } else {
      return {F::load(planes[0] + at), F::load(planes[1] + at), F::load(planes[2] + at), F::load(planes[3] + at)};
    }
  }
};

/// In OpenCL it gets them from a function that the engine defines.
template <>
struct WindowSource<Traced> {
  std::size_t input;

  template <class Pixel>
  Pixel read(const Traced::Whole& dx, const Traced::Whole& dy, const Traced::Whole& dz) const {
    const TracedVariable pixel{trace_window(input, {dx.term(), dy.term(), dz.term()})};
    if constexpr (std::is_same_v<Pixel, Traced>) {
      return Traced::of("{0}.s{c}", pixel);
    } else {
      return {Traced::of("{0}.s0", pixel), Traced::of("{0}.s1", pixel), Traced::of("{0}.s2", pixel),
              Traced::of("{0}.s3", pixel)};
    }
  }
};

/// On intervals it only notes the offsets.
template <>
struct WindowSource<FloatInterval> {
  Reach* reach;

  template <class Pixel>
  Pixel read(int dx, int dy, int dz) const {
    reach->add({dx, dy, dz});
    const FloatInterval any = FloatInterval::unknown();
    if constexpr (std::is_same_v<Pixel, FloatInterval>) {
      return any;
    } else {
      return {any, any, any, any};
    }
  }
};

template <class Pixel>
struct NumberOf {
  using Type = Pixel;
};
template <class F>
struct NumberOf<Rgba<F>> {
  using Type = F;
};

/// The arguments of a stencil that runs on intervals.
struct ReachRow : IntervalRow {
  Reach* reaches;

  template <class Pixel>
  Window<Pixel> window(std::size_t at) const {
    return Window<Pixel>{{reaches + at / width_of<Pixel, FloatInterval>()}};
  }
};

/// Runs a stencil once, and notes what it reads. Its offsets cannot depend on pixels, so that holds for every pixel.
template <class Op>
void find_reaches(const float* constants, Reach* reaches) {
  using Shape = Signature<Op, FloatInterval>;
  Shape::call(ReachRow{{Shape::planes, constants, Shape::starts[Shape::inputs]}, reaches});
}

}  // namespace detail

/// An input of a stencil formula: the pixels around the one that is computed. `Pixel` is F or Rgba<F>.
template <class Pixel>
class Window {
  using F = typename detail::NumberOf<Pixel>::Type;

public:
  explicit Window(const detail::WindowSource<F>& source) : source_(source) {}

  /// The pixel that lies `dx` to the right, `dy` below and `dz` slices further on.
  Pixel operator()(const Index<F>& dx, const Index<F>& dy, const Index<F>& dz = 0) const {
    return source_.template read<Pixel>(dx.whole(), dy.whole(), dz.whole());
  }

  /// Turns a common mistake into a clear message.
  template <class... Offsets>
  requires((std::is_same_v<Offsets, F> || std::is_same_v<Offsets, Int<F>>) || ...) Pixel operator()(
      const Offsets&... /*offsets*/) const {
    static_assert(
        sizeof...(Offsets) == 0,
        "An offset in a Window must be the same for all pixels, so declare it as Index<F>. To read a place that "
        "differs for each pixel, write a remap.");
    return {};
  }

private:
  detail::WindowSource<F> source_;
};

/// A stencil's arithmetic. Only `stencil_of` makes one, and only the engine reads its fields.
struct StencilFormula : detail::FormulaCode {
  using Span = void (*)(const float* const* in, float* const* out, const float* constants, std::size_t count,
                        detail::PlaneStrides strides);

  std::array<Span, simd_levels> spans{};
  void (*find_reaches)(const float* constants, detail::Reach* reaches) = nullptr;
};

/// Compiles the stencil formula of `Op`, which computes a pixel from those around it. It is one of these two:
///
///     template <class F> static Rgba<F> pixel(Window<Rgba<F>> in, ...);
///     template <class F> static F channel(Window<F> in, ...);
///
/// It has a Window for each input, and is otherwise as `formula_of` describes. The engine finds out how far it reaches.
/// A `channel` formula also computes alpha if the result is premultiplied, and otherwise keeps the first input's.
template <class Op>
const StencilFormula& stencil_of() {
  static_assert(detail::Signature<Op, detail::Traced>::is_stencil,
                "A stencil's first argument is a Window<F> in `channel`, and a Window<Rgba<F>> in `pixel`.");
  static const StencilFormula formula{detail::traced_code<Op>(),
                                      detail::AtEachLevel<detail::RowLoop<Op>, StencilFormula::Span>::all,
                                      &detail::find_reaches<Op>};
  return formula;
}

/// Adds a stencil to a node. Each input is extended by its own edge rule. By default the bounds are the first input's.
KILN_API Wire add_stencil(Expansion& node, const StencilFormula& formula, PointLayout layout);

/// A constant of this type registers a stencil op. `Op` is as for RegisterPointOp, with a formula as
/// `stencil_of` describes.
///
/// The formula sees premultiplied pixels, so that the colours of clear pixels do not count, and the image's edge is
/// repeated. To change that, declare `static constexpr Alpha alpha` or `static constexpr Edge edge`.
template <class Op>
struct RegisterStencilOp {
  RegisterStencilOp() noexcept { register_op(definition_of<Op>(&expand)); }

private:
  static Wire expand(Expansion& node) {
    PointLayout layout = detail::layout_of_inputs(node, Op::info.light, detail::alpha_of<Op>(), detail::edge_of<Op>(),
                                                  detail::HasChannel<Op>);
    detail::prepare<Op>(node, layout.format, layout);
    return add_stencil(node, stencil_of<Op>(), std::move(layout));
  }
};

}  // namespace kiln
