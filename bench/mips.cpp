#include "bench/bench.hpp"

namespace kiln::bench {
namespace {

void time_mip_chains(Bench& bench) {
  const auto chain = [&](const std::string& name, const Region& bounds, const Format& format, const char* axes) {
    bench.time({name, bounds, format, [&](const Graph&, const std::optional<Node>& in) {
                  return in->then("mipmap", {{"axes", axes}});
                }});
  };

  // One less than a power of two is odd at every level.
  Region odd = bench.picture();
  --odd.width;
  --odd.height;

  chain("mip chain", bench.picture(), premultiplied, "xy");
  chain("mip chain, odd sizes", odd, premultiplied, "xy");
  chain("mip chain, 8-bit sRGB", bench.picture(),
        {.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8}, "xy");
  chain("mip chain of a volume", bench.volume(), voxels, "xyz");
}

const RegisterSuite mip_chains{time_mip_chains};

}  // namespace
}  // namespace kiln::bench
