#pragma once

#include <kiln/engine/formula_signature.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace kiln {

namespace detail {

/// What the engine knows of a formula of any shape.
struct KILN_API FormulaCode {
  bool per_channel = false, has_position = false, has_table = false;
  std::size_t inputs = 0, constants = 0;
  /// The body of an OpenCL function of the planes `p0`, `p1`... and the constants `k`.
  std::string opencl{};
  /// See `TracedFunction::operations`.
  std::vector<int> operations_by_depth{};
  /// Which constants are an Index, and so may be the length of a loop.
  std::vector<std::size_t> counts{};

  /// Roughly how many operations one call takes with these constants.
  double operations(std::span<const float> constant_values) const;
  /// Checks what an op gives it, and returns the constants followed by any table's size and entries.
  std::vector<float> checked_constants(std::size_t given_inputs, std::vector<float> given_constants,
                                       std::span<const float> table) const;
};

template <class Op>
FormulaCode traced_code() {
  using Shape = Signature<Op, Traced>;
  FormulaCode code{HasChannel<Op>, Shape::has_position, Shape::has_table, Shape::inputs,
                   Shape::constants - (Shape::has_table ? 1 : 0)};
  start_trace();
  const auto result = Shape::call(TracedRow{Shape::planes, code.counts});
  TracedFunction function;
  if constexpr (Shape::results == 1) {
    function = finish_trace({result[0].term()}, Shape::is_stencil);
  } else {
    function = finish_trace({result[0].term(), result[1].term(), result[2].term(), result.back().term()});
  }
  code.opencl = std::move(function.body);
  code.operations_by_depth = std::move(function.operations);
  return code;
}

}  // namespace detail

/// A point op's arithmetic, compiled for each SIMD level and traced for OpenCL. Only `formula_of` makes one, and
/// only the engine reads its fields.
struct Formula : detail::FormulaCode {
  /// Computes planes of floats from others, for `count` pixels rounded up to a multiple of 16.
  using Span = void (*)(const float* const* in, float* const* out, const float* constants, std::size_t count);

  std::array<Span, simd_levels> spans{};
};

/// Compiles the formula of `Op`, which is one of these two function templates:
///
///     template <class F> static Rgba<F> pixel(Rgba<F> in, ...);
///     template <class F> static F channel(F in, ...);      // for each colour channel, or each channel of data
///
/// A `channel` formula keeps the first input's alpha. The inputs come first: one or none, unless `Op::inputs` says
/// otherwise.
/// Then may come the pixel's absolute Position. The constants follow, each an F, an Index<F>, an Rgba<F> or a struct as
/// `constants_of` describes. The last argument may be a Table or a Random.
///
/// F stands for the floats of many pixels, so it cannot steer an `if` or a loop. It has:
///
///     + - * /   < <= > >= == !=   && || !   where(test, yes, no)   isnan
///     min max clamp mix abs   floor ceil round trunc fract mod   to_int
///     sqrt pow exp exp2 log log2   sin cos tan asin acos atan atan2 radians
///
/// formula_values.hpp has integers and loops. Each operation rounds in the same way on every device.
template <class Op>
const Formula& formula_of() {
  static_assert(!detail::Signature<Op, detail::Traced>::is_stencil && !detail::Signature<Op, detail::Traced>::is_remap,
                "This is no point formula. One that takes a Window needs RegisterStencilOp or stencil_of, and `source` "
                "or a Texture needs RegisterRemapOp or remap_of.");
  static const Formula formula{detail::traced_code<Op>(), detail::AtEachLevel<detail::RowLoop<Op>, Formula::Span>::all};
  return formula;
}

}  // namespace kiln
