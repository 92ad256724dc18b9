#pragma once

#include <kiln/engine/lanes.hpp>
#include <kiln/engine/simd.hpp>

#include <cstddef>

namespace kiln {

/// `Count` floats, a power of two, with all the arithmetic of a formula's number type (see `formula_of`).
/// `Lanes<4>` also serves as one RGBA pixel.
using detail::Lanes;

namespace detail {

template <class Loop>
struct AtLevel {
  [[gnu::flatten]] static void baseline(const Loop& loop) { loop.template operator()<Lanes<4>>(); }
#if defined(__x86_64__)
  [[gnu::target("avx2,fma"), gnu::flatten]] static void avx2(const Loop& loop) { loop.template operator()<Lanes<8>>(); }
  [[gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma"), gnu::flatten]] static void avx512(const Loop& loop) {
    loop.template operator()<Lanes<16>>();
  }
#endif
};

}  // namespace detail

/// Runs an area op's inner loops with the instructions of a SIMD level. `F` is the widest Lanes of that level:
///
///     vectorised(job.simd(), [&]<class F>() {
///       for_each_vector<F>(out.row_floats(), [&](std::size_t i, std::size_t n) {
///         ((F::load(above + i, n) + F::load(below + i, n)) * 0.5f).store(middle + i, n);
///       });
///     });
///
/// All that `loop` calls is inlined and compiled once per level, plain loops too, so allocate and prepare outside it.
template <class Loop>
void vectorised([[maybe_unused]] Simd simd, const Loop& loop) {
#if defined(__x86_64__)
  if (simd == Simd::avx512) return detail::AtLevel<Loop>::avx512(loop);
  if (simd == Simd::avx2) return detail::AtLevel<Loop>::avx2(loop);
#endif
  detail::AtLevel<Loop>::baseline(loop);
}

/// Covers `count` floats in order with calls of `step(i, n)`, each for the `n` floats from `i` on. Only the last can
/// have fewer than `F::count`. It does the same arithmetic as the rest, as the law requires and a scalar tail may not.
template <class F, class Step>
void for_each_vector(std::size_t count, const Step& step) {
  const std::size_t rest = count % F::count, whole = count - rest;
  for (std::size_t i = 0; i < whole; i += F::count) step(i, F::count);
  if (rest != 0) step(whole, rest);
}

}  // namespace kiln
