#pragma once

// How the engine calls a formula: it reads the function's signature, and feeds each argument from a row of floats.

#include <kiln/engine/float_interval.hpp>
#include <kiln/engine/formula_values.hpp>
#include <kiln/engine/lanes.hpp>
#include <kiln/engine/simd.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace kiln {

template <class Pixel>
class Window;
template <class F>
class Random;
template <class F>
class Texture;

namespace detail {

template <class Op>
concept HasChannel = requires {
  &Op::template channel<Traced>;
};
template <class Op>
concept HasPixel = requires {
  &Op::template pixel<Traced>;
};
template <class Op>
concept HasSource = !HasChannel<Op> && !HasPixel<Op> && requires {
  &Op::template source<Traced>;
};

template <class Op, class F>
constexpr auto formula_function() {
  static_assert(
      HasChannel<Op> || HasPixel<Op> || HasSource<Op>,
      "The op has no formula. It needs one function `template <class F> static ...` that is named `channel` or "
      "`pixel`, or `source` in a remap op.");
  if constexpr (HasChannel<Op>) {
    return &Op::template channel<F>;
  } else if constexpr (HasPixel<Op>) {
    return &Op::template pixel<F>;
  } else if constexpr (HasSource<Op>) {
    return &Op::template source<F>;
  }
}

/// The floats of a struct that is a template over F, such as an Rgba or an op's own constants.
template <class Argument, class F>
struct StructWidth : std::integral_constant<std::size_t, 0> {};
template <template <class> class Struct, class F>
requires std::is_aggregate_v<Struct<F>>
struct StructWidth<Struct<F>, F> : std::integral_constant<std::size_t, sizeof(Struct<Constant>) / sizeof(Constant)> {
};

/// How many floats of the row an argument of this type takes. It is 0 for a type that a formula cannot have.
template <class Argument, class F>
constexpr std::size_t width_of() {
  if constexpr (std::is_same_v<Argument, F> || std::is_same_v<Argument, Index<F>> ||
                std::is_same_v<Argument, Table<F>> || std::is_same_v<Argument, Random<F>> ||
                std::is_same_v<Argument, Window<F>>) {
    return 1;
  } else if constexpr (std::is_same_v<Argument, Window<Rgba<F>>>) {
    return 4;
  } else {
    return StructWidth<Argument, F>::value;
  }
}

/// Converts to the field of a struct that it initialises.
template <class F, class Row>
struct Field {
  const Row& row;
  std::size_t at;

  operator F() const { return row.number(at); }
  operator Uniform<F>() const { return row.index(at); }
};

/// Spreads a formula's arguments over a row of floats: the planes that vary by pixel, and then the constants.
///
/// A row has `number(at)` and `index(at)` for one float, `table` for the constants' memory, and, for a stencil,
/// `window<Pixel>(at)`. A remap's Texture takes no floats, and is made from the row itself.
template <class Op, class F, class Function = decltype(formula_function<Op, F>())>
struct Signature {
  static_assert(std::is_void_v<Function>, "A formula must be `static`.");
};

template <class Op, class F, class Result, class... Arguments, bool Noexcept>
struct Signature<Op, F, Result (*)(Arguments...) noexcept(Noexcept)> {
  template <class Wanted>
  static constexpr std::array<bool, sizeof...(Arguments) + 1> is{
      std::is_same_v<std::remove_cvref_t<Arguments>, Wanted>...};
  template <class Wanted>
  static constexpr bool has = (std::is_same_v<std::remove_cvref_t<Arguments>, Wanted> || ...);

  static constexpr bool has_texture = is<Texture<F>>[0];
  static constexpr bool is_remap = HasSource<Op> || has_texture;

  static_assert(
      (0 + ... + (width_of<std::remove_cvref_t<Arguments>, F>() == 0)) == (has_texture ? 1 : 0),
      "An argument of the formula has a wrong type. Write F for float, double or bool, Index<F> for a count, and "
      "Rgba<F> for a colour. A struct of constants must be a template over F, and a Texture comes first.");

  /// Where each argument starts in the row, and where the row ends.
  static constexpr std::array<std::size_t, sizeof...(Arguments) + 1> starts = [] {
    std::array<std::size_t, sizeof...(Arguments) + 1> sums{0, width_of<std::remove_cvref_t<Arguments>, F>()...};
    for (std::size_t i = 1; i < sums.size(); ++i) sums[i] += sums[i - 1];
    return sums;
  }();

  /// What the formula takes of each input.
  using Pixel = std::conditional_t<HasChannel<Op>, F, Rgba<F>>;
  static constexpr bool is_stencil = has<Window<Pixel>>;

  static constexpr std::size_t inputs = [] {
    const auto leading = [](const auto& matches) {
      const auto first = matches.begin() + (has_texture ? 1 : 0);
      return std::ranges::find(first, matches.end(), false) - first;
    };
    if constexpr (is_stencil || is_remap) {
      return static_cast<std::size_t>(leading(is<std::conditional_t<is_stencil, Window<Pixel>, Pixel>>));
    } else if constexpr (requires { std::size(Op::inputs); }) {
      return std::size(Op::inputs);
    } else if constexpr (requires { Op::inputs; }) {
      return static_cast<std::size_t>(Op::inputs);
    } else {
      return std::size_t{is<Position<F>>[0] ? 0U : 1U};
    }
  }();
  /// The first argument that is no image.
  static constexpr std::size_t after_inputs = inputs + (has_texture ? 1 : 0);
  static_assert(
      after_inputs <= sizeof...(Arguments) && starts[after_inputs] == inputs * width_of<Pixel, F>() &&
          (inputs == 0 || !is<Position<F>>[0]),
      "A formula's inputs come first: each an F in `channel` and an Rgba<F> in `pixel`, or a Window of those. "
      "A point formula with more than one needs `inputs` in its op.");

  /// A Position further on is a constant.
  static constexpr bool has_position = is<Position<F>>[after_inputs];
  static constexpr bool has_frame = has<Frame<F>>;
  static constexpr bool has_random = has<Random<F>>;
  static constexpr bool has_table = has<Table<F>> || has_random;
  static_assert(!has_table || (std::ranges::count(is<Table<F>>, true) + std::ranges::count(is<Random<F>>, true) == 1 &&
                               (is<Table<F>>[sizeof...(Arguments) - 1] || is<Random<F>>[sizeof...(Arguments) - 1])),
                "A formula has at most one Table or Random, and that is its last argument.");
  static_assert(!is_remap || (has_position && (!has_frame || is<Frame<F>>[after_inputs + 1])),
                "A remap's formula takes an Rgba<F> for each map, then a Position<F>, and then perhaps a Frame<F>.");

  static constexpr std::size_t planes = starts[after_inputs + (has_position ? 1 : 0)];
  /// The last of them is a table's size, which its entries follow.
  static constexpr std::size_t constants = starts.back() - planes;

  /// The floats that it gives for each pixel.
  static constexpr std::size_t results = HasChannel<Op> ? 1 : HasPixel<Op> ? 4 : 3;

  template <class Row>
  static std::array<F, results> call(const Row& row) {
    using Wanted = std::conditional_t<HasChannel<Op> || HasPixel<Op>, Pixel, Position<F>>;
    static_assert(std::is_convertible_v<Result, Wanted>,
                  "`channel` must return an F, `pixel` an Rgba<F>, and `source` a Position<F>.");
    const Wanted result = [&]<std::size_t... Place>(std::index_sequence<Place...>) {
      constexpr auto function = formula_function<Op, F>();
      return function(argument<std::remove_cvref_t<Arguments>>(row, starts[Place])...);
    }
    (std::index_sequence_for<Arguments...>{});
    if constexpr (HasChannel<Op>) {
      return {result};
    } else if constexpr (HasPixel<Op>) {
      return {result.r, result.g, result.b, result.a};
    } else {
      return {result.x, result.y, result.z};
    }
  }

private:
  template <class Argument, class Row>
  static Argument argument(const Row& row, std::size_t at) {
    if constexpr (std::is_same_v<Argument, F>) {
      return row.number(at);
    } else if constexpr (std::is_same_v<Argument, Index<F>>) {
      return row.index(at);
    } else if constexpr (std::is_same_v<Argument, Window<Pixel>>) {
      return row.template window<Pixel>(at);
    } else if constexpr (std::is_same_v<Argument, Texture<F>>) {
      return Argument{row};
    } else if constexpr (std::is_same_v<Argument, Table<F>> || std::is_same_v<Argument, Random<F>>) {
      return Argument{Table<F>{row.number(at), row.table, constants}};
    } else {
      // The braces of inner structs and arrays are left out, so that the fields fill in order.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
      return [&]<std::size_t... Place>(std::index_sequence<Place...>) {
        return Argument{Field<F, Row>{row, at + Place}...};
      }
      (std::make_index_sequence<width_of<Argument, F>()>{});
#pragma GCC diagnostic pop
    }
  }
};

// A fused multiply-add rounds once, where a product and a sum round twice. Not every device has it, so formulas never
// use it. Clang fuses only within one expression, and each operator of a formula is an expression of its own.
#if defined(__clang__)
#define KILN_FORMULA_LOOP(...) gnu::flatten
#else
#define KILN_FORMULA_LOOP(...) gnu::flatten, gnu::optimize(__VA_ARGS__)
#endif

// The members of an AtEachLevel, with options for GCC. Those must be literals, so no template can choose them.
// clang-format off
#if defined(__x86_64__)
#define KILN_LEVELS(...)                                                                                          \
  [[KILN_FORMULA_LOOP(__VA_ARGS__)]]                                                                              \
  static void baseline(Arguments... arguments) { Loop::template run<Lanes<4>>(arguments...); }                    \
  [[gnu::target("avx2,fma"), KILN_FORMULA_LOOP(__VA_ARGS__)]]                                                     \
  static void avx2(Arguments... arguments) { Loop::template run<Lanes<8>>(arguments...); }                        \
  [[gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma"), KILN_FORMULA_LOOP(__VA_ARGS__)]]                       \
  static void avx512(Arguments... arguments) { Loop::template run<Lanes<16>>(arguments...); }                     \
  static constexpr std::array<void (*)(Arguments...), simd_levels> all{&baseline, &avx2, &avx512}
#else
#define KILN_LEVELS(...)                                                                                          \
  [[KILN_FORMULA_LOOP(__VA_ARGS__)]]                                                                              \
  static void baseline(Arguments... arguments) { Loop::template run<Lanes<4>>(arguments...); }                    \
  static constexpr std::array<void (*)(Arguments...), simd_levels> all{&baseline, &baseline, &baseline}
#endif
// clang-format on

/// Compiles `Loop::run<F>(arguments...)` for each SIMD level, with all that it calls inlined.
template <class Loop, class Function>
struct AtEachLevel;

template <class Loop, class... Arguments>
struct AtEachLevel<Loop, void (*)(Arguments...)> {
  KILN_LEVELS("fp-contract=off");
};

/// If the loop computes several vectors together, GCC's scheduler interleaves their instructions. Other loops would
/// only run out of registers.
template <class Loop, class... Arguments>
requires(Loop::together > 1) struct AtEachLevel<Loop, void (*)(Arguments...)> {
  KILN_LEVELS("fp-contract=off", "schedule-insns", "sched-pressure");
};

#undef KILN_LEVELS
#undef KILN_FORMULA_LOOP

/// The distances between neighbouring pixels, rows and slices in what a stencil reads, in floats.
struct PlaneStrides {
  std::ptrdiff_t pixel = 1, row = 0, slice = 0;
};

/// The arguments of a formula on the CPU, for the vector of pixels that starts at `x`.
template <class F, std::size_t Planes, std::size_t Constants>
struct VectorRow {
  const std::array<const float*, Planes + 1>& planes;
  const std::array<float, Constants + 1>& constants;
  const float* table;
  PlaneStrides strides;
  std::size_t x;

  F number(std::size_t at) const { return at + 1 <= Planes ? F::load(planes[at] + x) : F{constants[at - Planes]}; }
  Index<F> index(std::size_t at) const { return Index<F>::of_constant(constants[at - Planes]); }
  template <class Pixel>
  Window<Pixel> window(std::size_t at) const {
    return Window<Pixel>{{&planes[at], strides, x}};
  }
};

/// Runs a formula along a row of planes.
template <class Op>
struct RowLoop {
  static constexpr std::size_t most_constants_in_registers = 12;

  /// Most steps of a formula wait for the one before, so this many vectors go through it together. Each is another copy
  /// of the code. That gains nothing in a loop, where the processor has taps or tables to read meanwhile, or where the
  /// registers are full.
  static constexpr std::size_t together = [] {
    using Shape = Signature<Op, Traced>;
    if (Shape::is_stencil || Shape::has_texture || Shape::has_table || Shape::template has<Index<Traced>>) return 1;
    return HasChannel<Op> ? 4 : Shape::constants > most_constants_in_registers ? 1 : 2;
  }();

  template <class F>
  static void run(const float* const* in, float* const* out, const float* constants, std::size_t count,
                  PlaneStrides strides = {}) {
    using Formula = Signature<Op, F>;
    // Local copies cannot alias the output, so the compiler takes them, and what follows from them, out of the loop.
    std::array<const float*, Formula::planes + 1> from{};
    std::array<float, Formula::constants + 1> k{};
    std::array<float*, Formula::results> to{};
    for (std::size_t i = 0; i != Formula::planes; ++i) from[i] = in[i];
    for (std::size_t i = 0; i != Formula::constants; ++i) k[i] = constants[i];
    for (std::size_t i = 0; i != Formula::results; ++i) to[i] = out[i];

    const auto compute = [&](std::size_t x) {
      return Formula::call(VectorRow<F, Formula::planes, Formula::constants>{from, k, constants, strides, x});
    };
    const auto store = [&](const std::array<F, Formula::results>& result, std::size_t x) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i != Formula::results; ++i) result[i].store(to[i] + x);
    };
    // The planes hold whole blocks of 16 floats. Where the row ends, its last block is computed more than once.
    constexpr std::size_t block = 16;
    const std::size_t last = (count - 1) / block * block;
    [&]<std::size_t... Place>(std::index_sequence<Place...>) {
      for (std::size_t x = 0; x < count; x += together * F::count) {
        const auto start = [&](std::size_t ahead) {
          return ahead < block ? x + ahead : std::min(x + ahead / block * block, last) + ahead % block;
        };
        const std::array starts{start(Place * F::count)...};
        const std::array<std::array<F, Formula::results>, together> results{compute(starts[Place])...};
        (store(results[Place], starts[Place]), ...);
      }
    }
    (std::make_index_sequence<together>{});
  }
};

/// The arguments of a formula that runs on intervals. Nothing is known of its inputs' pixels.
struct IntervalRow {
  std::size_t planes;
  const float* table;
  /// Where the planes of the position start, and their values.
  std::size_t first_coordinate;
  std::array<FloatInterval, 3> position{FloatInterval::unknown(), FloatInterval::unknown(), FloatInterval::unknown()};

  FloatInterval number(std::size_t at) const {
    if (at >= planes) return table[at - planes];
    return at >= first_coordinate ? position.at(at - first_coordinate) : FloatInterval::unknown();
  }
  Index<FloatInterval> index(std::size_t at) const { return Index<FloatInterval>::of_constant(table[at - planes]); }
};

/// The arguments of a formula that is traced: the function's parameters `p0`, `p1` and so on, and its constants `k`.
struct TracedRow {
  std::size_t planes;
  /// Collects the places, among the constants, of those that are an Index.
  std::vector<std::size_t>& counts;
  const float* table = nullptr;

  Traced number(std::size_t at) const { return Traced{at < planes ? trace_plane(at) : trace_constant(at - planes)}; }
  Index<Traced> index(std::size_t at) const {
    counts.push_back(at - planes);
    return Index<Traced>::of_constant(number(at));
  }
  template <class Pixel>
  Window<Pixel> window(std::size_t at) const {
    return Window<Pixel>{{at / width_of<Pixel, Traced>()}};
  }
};

}  // namespace detail
}  // namespace kiln
