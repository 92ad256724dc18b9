#pragma once

#include <kiln/engine/lanes.hpp>
#include <kiln/engine/simd.hpp>
#include <kiln/engine/traced.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace kiln {

/// A pixel in a formula. Grey has three equal channels, and an image without alpha has an alpha of 1.
template <class F>
struct Rgba {
  F r, g, b, a;
};

/// Applies a function to the colour channels, and keeps alpha.
template <class F, class Function>
Rgba<F> map_rgb(const Rgba<F>& in, Function function) {
  return {function(in.r), function(in.g), function(in.b), in.a};
}

/// A pixel's absolute column, row and slice, which are exact within 2^24 of the origin.
template <class F>
struct Position {
  F x, y, z = 0;
};

/// The entries of `PointLayout::table`.
template <class F>
class Table {
public:
  Table(const F& size, const float* constants, std::size_t first) : size_(size), constants_(constants), first_(first) {}

  const F& size() const { return size_; }

  /// The index is rounded down, and clamped to the table.
  F operator[](const F& index) const {
    const F at = min(where(index > 0, floor(index), 0), size_ - 1) + static_cast<float>(first_);
    if constexpr (std::is_same_v<F, detail::Traced>) {
      return {"k[(int){0}]", {at.term()}};
    } else {
      return F::gather(constants_, at);
    }
  }

private:
  F size_;
  const float* constants_;
  std::size_t first_;
};

/// A point op's arithmetic, compiled for each SIMD level and traced for OpenCL. Only `formula_of` makes one, and
/// only the engine reads its fields.
struct Formula {
  /// Computes planes of floats from others, for `count` pixels rounded up to a multiple of 16.
  using Span = void (*)(const float* const* in, float* const* out, const float* constants, std::size_t count);

  bool per_channel = false, has_position = false, has_table = false;
  std::size_t inputs = 0, constants = 0;
  std::array<Span, simd_levels> spans{};
  /// The body of an OpenCL function of the planes `p0`, `p1`... and the constants `k`.
  std::string opencl;
};

namespace detail {

template <class Op>
concept PerChannel = requires {
  &Op::template channel<Traced>;
};

template <class Op, class F>
constexpr auto formula_function() {
  if constexpr (PerChannel<Op>) {
    return &Op::template channel<F>;
  } else {
    return &Op::template pixel<F>;
  }
}

/// Spreads a formula's arguments over a row of floats: the planes that vary by pixel, and then the constants.
template <class Op, class F, class Function = decltype(formula_function<Op, F>())>
struct Signature;

template <class Op, class F, class Result, class... Arguments>
struct Signature<Op, F, Result (*)(Arguments...)> {
  template <class Argument, class Wanted>
  static constexpr bool is = std::is_same_v<std::remove_cvref_t<Argument>, Wanted>;

  static constexpr std::array<std::size_t, sizeof...(Arguments) + 1> starts = [] {
    std::array<std::size_t, sizeof...(Arguments) + 1> sums{
        0, (is<Arguments, Rgba<F>> ? 4U : 1U) + (is<Arguments, Position<F>> ? 2U : 0U)...};
    for (std::size_t i = 1; i < sums.size(); ++i) sums[i] += sums[i - 1];
    return sums;
  }();

  static constexpr std::size_t inputs = [] {
    if constexpr (requires { std::size(Op::inputs); }) return std::size(Op::inputs);
    if constexpr (requires { static_cast<std::size_t>(Op::inputs); }) return static_cast<std::size_t>(Op::inputs);
    return std::size_t{1};
  }();
  static constexpr bool has_position = (is<Arguments, Position<F>> || ...);
  static constexpr bool has_table = (is<Arguments, Table<F>> || ...);
  static constexpr std::size_t planes = starts[inputs + (has_position ? 1 : 0)];
  /// The last of them is a table's size, which its entries follow.
  static constexpr std::size_t constants = starts.back() - planes;

  template <class Argument, class Scalar>
  static auto argument(const Scalar& scalar, const float* table, std::size_t at) {
    if constexpr (is<Argument, Rgba<F>>) {
      return Rgba<F>{scalar(at), scalar(at + 1), scalar(at + 2), scalar(at + 3)};
    } else if constexpr (is<Argument, Position<F>>) {
      return Position<F>{scalar(at), scalar(at + 1), scalar(at + 2)};
    } else if constexpr (is<Argument, Table<F>>) {
      return Table<F>{scalar(at), table, constants};
    } else {
      return scalar(at);
    }
  }

  template <class Scalar, std::size_t... Index>
  static Result call(const Scalar& scalar, [[maybe_unused]] const float* table, std::index_sequence<Index...> /*all*/) {
    if constexpr (PerChannel<Op>) {
      return Op::template channel<F>(argument<Arguments>(scalar, table, starts[Index])...);
    } else {
      return Op::template pixel<F>(argument<Arguments>(scalar, table, starts[Index])...);
    }
  }

  template <class Scalar>
  static Result call(const Scalar& scalar, const float* table) {
    return call(scalar, table, std::index_sequence_for<Arguments...>{});
  }
};

template <class Op, int Count>
void run_span(const float* const* in, float* const* out, const float* constants, std::size_t count) {
  using F = Lanes<Count>;
  using Formula = Signature<Op, F>;
  // Local copies cannot alias the output, so the compiler takes them, and what follows from them, out of the loop.
  std::array<const float*, Formula::planes + 1> from{};
  std::array<float, Formula::constants + 1> k{};
  std::array<float*, PerChannel<Op> ? 1 : 4> to{};
  for (std::size_t i = 0; i != Formula::planes; ++i) from[i] = in[i];
  for (std::size_t i = 0; i != Formula::constants; ++i) k[i] = constants[i];
  for (std::size_t i = 0; i != to.size(); ++i) to[i] = out[i];

  const auto result_at = [&](std::size_t x) {
    return Formula::call(
        [&](std::size_t at) { return at + 1 < from.size() ? F::load(from[at] + x) : F{k[at - Formula::planes]}; },
        constants);
  };
  if constexpr (PerChannel<Op>) {
    // Many of these are a single instruction, which is less than the loop's own.
#pragma GCC unroll 4
    for (std::size_t x = 0; x < count; x += Count) result_at(x).store(to[0] + x);
  } else {
    for (std::size_t x = 0; x < count; x += Count) {
      const auto result = result_at(x);
      result.r.store(to[0] + x);
      result.g.store(to[1] + x);
      result.b.store(to[2] + x);
      result.a.store(to[3] + x);
    }
  }
}

template <class Op>
struct Spans {
  [[gnu::flatten]] static void baseline(const float* const* in, float* const* out, const float* k, std::size_t count) {
    run_span<Op, 4>(in, out, k, count);
  }
#if defined(__x86_64__)
  [[gnu::target("avx2,fma"), gnu::flatten]] static void avx2(const float* const* in, float* const* out, const float* k,
                                                             std::size_t count) {
    run_span<Op, 8>(in, out, k, count);
  }
  [[gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma"), gnu::flatten]] static void avx512(const float* const* in,
                                                                                             float* const* out,
                                                                                             const float* k,
                                                                                             std::size_t count) {
    run_span<Op, 16>(in, out, k, count);
  }
  static constexpr std::array<Formula::Span, simd_levels> all{&baseline, &avx2, &avx512};
#else
  static constexpr std::array<Formula::Span, simd_levels> all{&baseline, &baseline, &baseline};
#endif
};

template <class Op>
std::string trace() {
  using Formula = Signature<Op, Traced>;
  const auto result = Formula::call(
      [](std::size_t at) {
        return Traced{at + 1 <= Formula::planes ? trace_plane(at) : trace_constant(at - Formula::planes)};
      },
      nullptr);
  if constexpr (PerChannel<Op>) {
    return finish_trace({result.term()});
  } else {
    return finish_trace({result.r.term(), result.g.term(), result.b.term(), result.a.term()});
  }
}

}  // namespace detail

/// Compiles the formula of `Op`, which is one of these two function templates:
///
///     template <class F> static Rgba<F> pixel(Rgba<F> in, ...);
///     template <class F> static F channel(F in, ...);      // for each colour channel, or each channel of data
///
/// A `channel` formula keeps the first input's alpha. The inputs come first: one, unless `Op::inputs` says otherwise.
/// Then may come a Position; then constants, as F or Rgba<F>; and last a Table.
///
/// F has arithmetic, comparisons, `&&`, `||`, `!`, `where(test, yes, no)`, `min`, `max`, `clamp`, `mix`, `abs`,
/// `floor`, `sqrt`, `log2`, `exp2` and `pow`. It stands for many pixels, so it cannot steer an `if` or a loop.
template <class Op>
const Formula& formula_of() {
  using Shape = detail::Signature<Op, detail::Traced>;
  static const Formula formula{.per_channel = detail::PerChannel<Op>,
                               .has_position = Shape::has_position,
                               .has_table = Shape::has_table,
                               .inputs = Shape::inputs,
                               .constants = Shape::constants - (Shape::has_table ? 1 : 0),
                               .spans = detail::Spans<Op>::all,
                               .opencl = detail::trace<Op>()};
  return formula;
}

}  // namespace kiln
