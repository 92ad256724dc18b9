// A Transform of a vector's worth of lines at once. Highway reads this file once for each of its targets.

#include "ops/volume/fft/blocks.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::volume::fft::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, Transform::granule>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag{};
constexpr std::ptrdiff_t lanes = hn::MaxLanes(tag);

/// A complex number in each lane. In memory the real parts come first.
struct Complex {
  static constexpr std::ptrdiff_t floats = 2 * lanes;

  static HWY_INLINE Complex load(const float* from) { return {hn::LoadU(tag, from), hn::LoadU(tag, from + lanes)}; }
  static HWY_INLINE Complex all(std::complex<float> z) { return {hn::Set(tag, z.real()), hn::Set(tag, z.imag())}; }

  HWY_INLINE void store(float* to) const {
    hn::StoreU(re, tag, to);
    hn::StoreU(im, tag, to + lanes);
  }

  HWY_INLINE Complex operator+(const Complex& z) const { return {hn::Add(re, z.re), hn::Add(im, z.im)}; }
  HWY_INLINE Complex operator-(const Complex& z) const { return {hn::Sub(re, z.re), hn::Sub(im, z.im)}; }
  HWY_INLINE Complex operator*(const Complex& z) const {
    return {hn::NegMulAdd(im, z.im, hn::Mul(re, z.re)), hn::MulAdd(im, z.re, hn::Mul(re, z.im))};
  }
  HWY_INLINE Complex operator*(float k) const { return {hn::Mul(re, hn::Set(tag, k)), hn::Mul(im, hn::Set(tag, k))}; }

  /// This plus a product.
  HWY_INLINE Complex plus(const Complex& z, float k) const {
    return {hn::MulAdd(z.re, hn::Set(tag, k), re), hn::MulAdd(z.im, hn::Set(tag, k), im)};
  }
  /// This plus or minus i z.
  HWY_INLINE Complex plus_i(const Complex& z) const { return {hn::Sub(re, z.im), hn::Add(im, z.re)}; }
  HWY_INLINE Complex minus_i(const Complex& z) const { return {hn::Add(re, z.im), hn::Sub(im, z.re)}; }

  /// Swapping the parts before and after a forward transform makes it the inverse.
  template <bool Swap>
  HWY_INLINE Complex swapped_if() const {
    return Swap ? Complex{im, re} : *this;
  }

  Vector re, im;
};

// The discrete Fourier transforms of 3, 4, 5 and 8 points, in place.

HWY_INLINE void butterfly(Complex (&v)[3]) {
  constexpr float sin_third = 0.86602540378443865f;
  const Complex sum = v[1] + v[2], across = (v[1] - v[2]) * sin_third, middle = v[0].plus(sum, -0.5f);
  v[0] = v[0] + sum;
  v[1] = middle.minus_i(across);
  v[2] = middle.plus_i(across);
}

HWY_INLINE void butterfly(Complex (&v)[4]) {
  const Complex even_sum = v[0] + v[2], even_step = v[0] - v[2], odd_sum = v[1] + v[3], odd_step = v[1] - v[3];
  v[0] = even_sum + odd_sum;
  v[1] = even_step.minus_i(odd_step);
  v[2] = even_sum - odd_sum;
  v[3] = even_step.plus_i(odd_step);
}

HWY_INLINE void butterfly(Complex (&v)[5]) {
  // Of one and two fifths of a turn.
  constexpr float cos1 = 0.30901699437494742f, cos2 = -0.80901699437494742f;
  constexpr float sin1 = 0.95105651629515357f, sin2 = 0.58778525229247313f;
  const Complex sum1 = v[1] + v[4], step1 = v[1] - v[4], sum2 = v[2] + v[3], step2 = v[2] - v[3];
  const Complex middle1 = v[0].plus(sum1, cos1).plus(sum2, cos2), across1 = (step1 * sin1).plus(step2, sin2);
  const Complex middle2 = v[0].plus(sum1, cos2).plus(sum2, cos1), across2 = (step1 * sin2).plus(step2, -sin1);
  v[0] = v[0] + (sum1 + sum2);
  v[1] = middle1.minus_i(across1);
  v[2] = middle2.minus_i(across2);
  v[3] = middle2.plus_i(across2);
  v[4] = middle1.plus_i(across1);
}

HWY_INLINE void butterfly(Complex (&v)[8]) {
  constexpr float root_half = 0.70710678118654752f;
  Complex even[]{v[0], v[2], v[4], v[6]}, odd[]{v[1], v[3], v[5], v[7]};
  butterfly(even);
  butterfly(odd);
  const Complex first = odd[1].minus_i(odd[1]), third = odd[3].plus_i(odd[3]);
  v[0] = even[0] + odd[0];
  v[4] = even[0] - odd[0];
  v[1] = even[1].plus(first, root_half);
  v[5] = even[1].plus(first, -root_half);
  v[2] = even[2].minus_i(odd[2]);
  v[6] = even[2].plus_i(odd[2]);
  v[3] = even[3].plus(third, -root_half);
  v[7] = even[3].plus(third, root_half);
}

/// One butterfly on the points that lie `stride` floats apart. The forward transform decimates in frequency, and so
/// applies its twiddles afterwards. The inverse undoes that.
template <int Radix, bool Inverse, bool Twiddled>
HWY_INLINE void combine(float* first, std::ptrdiff_t stride, const std::complex<float>* twiddles, std::ptrdiff_t turn) {
  Complex v[Radix];
#pragma GCC unroll 8
  for (int r = 0; r < Radix; ++r) {
    v[r] = Complex::load(first + r * stride).swapped_if<Inverse>();
    if (Twiddled && Inverse && r > 0) v[r] = v[r] * Complex::all(twiddles[r * turn]);
  }
  butterfly(v);
#pragma GCC unroll 8
  for (int r = 0; r < Radix; ++r) {
    if (Twiddled && !Inverse && r > 0) v[r] = v[r] * Complex::all(twiddles[r * turn]);
    v[r].template swapped_if<Inverse>().store(first + r * stride);
  }
}

/// The stage that splits each run of `span` points into `Radix` shorter ones, or joins them again.
template <int Radix, bool Inverse>
void run_stage(const Transform& transform, std::ptrdiff_t span, float* line) {
  const std::ptrdiff_t part = span / Radix, runs = transform.length / span, stride = part * Complex::floats;
  const std::complex<float>* twiddles = transform.twiddles.data();
  for (std::ptrdiff_t run = 0; run < runs; ++run, line += span * Complex::floats) {
    combine<Radix, Inverse, false>(line, stride, twiddles, 0);
    for (std::ptrdiff_t i = 1; i < part; ++i) {
      combine<Radix, Inverse, true>(line + i * Complex::floats, stride, twiddles, i * runs);
    }
  }
}

template <bool Inverse>
void run_stage(const Transform& transform, int radix, std::ptrdiff_t span, float* line) {
  if (radix == 3) return run_stage<3, Inverse>(transform, span, line);
  if (radix == 4) return run_stage<4, Inverse>(transform, span, line);
  if (radix == 5) return run_stage<5, Inverse>(transform, span, line);
  run_stage<8, Inverse>(transform, span, line);
}

/// Transforms a line of Complex in place.
inline void forward(const Transform& transform, float* line) {
  std::ptrdiff_t span = transform.length;
  for (const int radix : transform.radices) {
    run_stage<false>(transform, radix, span, line);
    span /= radix;
  }
}

/// Undoes `forward`, but for a factor of the length.
inline void inverse(const Transform& transform, float* line) {
  std::ptrdiff_t span = 1;
  for (auto radix = transform.radices.rbegin(); radix != transform.radices.rend(); ++radix) {
    span *= *radix;
    run_stage<true>(transform, *radix, span, line);
  }
}

}  // namespace kiln::volume::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
