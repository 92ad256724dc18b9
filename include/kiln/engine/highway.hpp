// For an op that is written with the SIMD library Highway, which it must link itself. Other ops use vectorised.hpp.
// This joins Highway's targets to kiln's SIMD levels, so that each engine can have a level of its own.
// Use it in a file that <hwy/foreach_target.h> compiles once per target; <hwy/highway.h> must be read anew each time.

#include <hwy/highway.h>
#include <kiln/engine/simd.hpp>

#ifndef KILN_SIMD

namespace kiln {

template <class Function>
Function* pick_simd(Simd level, Function* baseline, std::type_identity_t<Function>* avx2,
                    std::type_identity_t<Function>* avx512) {
  if (level >= Simd::avx512 && avx512 != nullptr) return avx512;
  if (level >= Simd::avx2 && avx2 != nullptr) return avx2;
  return baseline;
}

}  // namespace kiln

/// The version of a function in HWY_NAMESPACE that suits a Simd level.
#define KILN_SIMD(level, function) \
  ::kiln::pick_simd(level, &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))

#endif
