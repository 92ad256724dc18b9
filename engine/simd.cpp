#include <kiln/engine/simd.hpp>

#include <hwy/targets.h>

namespace kiln {

Simd best_simd() {
  static const std::int64_t supported = hwy::SupportedTargets();
  if ((supported & HWY_AVX3) != 0) return Simd::avx512;
  if ((supported & HWY_AVX2) != 0) return Simd::avx2;
  return Simd::baseline;
}

}  // namespace kiln
