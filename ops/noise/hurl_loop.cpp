#include "ops/noise/hurl_loop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/noise/hurl_loop.cpp"
#include <hwy/foreach_target.h>

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE hn::Vec<D> load_numbers(D d, const std::uint16_t* from) {
  return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>{}, hn::LoadU(hn::Rebind<std::uint16_t, D>{}, from)));
}

template <int Channels, class D>
HWY_INLINE std::size_t hurl_vectors(D d, const HurlRun& run, const float* in, float* out, std::size_t x,
                                    std::size_t end) {
  const auto last_picked = hn::Set(d, static_cast<float>(run.last_picked));
  for (; x + hn::Lanes(d) <= end; x += hn::Lanes(d)) {
    hn::Vec<D> v[Channels];
    if constexpr (Channels == 1) v[0] = hn::LoadU(d, in + x);
    if constexpr (Channels == 2) hn::LoadInterleaved2(d, in + x * 2, v[0], v[1]);
    if constexpr (Channels == 3) hn::LoadInterleaved3(d, in + x * 3, v[0], v[1], v[2]);
    if constexpr (Channels == 4) hn::LoadInterleaved4(d, in + x * 4, v[0], v[1], v[2], v[3]);
    const auto picked = hn::Le(load_numbers(d, run.picks + x), last_picked);
    for (int c = 0; c < Channels; ++c) {
      if (run.values[c] == nullptr) continue;
      v[c] = hn::IfThenElse(picked, hn::Div(load_numbers(d, run.values[c] + x), hn::Set(d, 65535)), v[c]);
    }
    if constexpr (Channels == 1) hn::StoreU(v[0], d, out + x);
    if constexpr (Channels == 2) hn::StoreInterleaved2(v[0], v[1], d, out + x * 2);
    if constexpr (Channels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, out + x * 3);
    if constexpr (Channels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, out + x * 4);
  }
  return x;
}

template <int Channels>
void hurl_pixels(const HurlRun& run, const float* in, float* out, std::size_t pixels) {
  const std::size_t done = hurl_vectors<Channels>(hn::ScalableTag<float>{}, run, in, out, 0, pixels);
  hurl_vectors<Channels>(hn::CappedTag<float, 1>{}, run, in, out, done, pixels);
}

}  // namespace

HurlLoop target_hurl_loop(int channels) {
  constexpr std::array by_channels{&hurl_pixels<1>, &hurl_pixels<2>, &hurl_pixels<3>, &hurl_pixels<4>};
  return by_channels.at(channels - 1);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HurlLoop hurl_loop(Simd simd, int channels) { return KILN_SIMD(simd, target_hurl_loop)(channels); }

}  // namespace kiln
#endif
