// A small blur and the unsharp mask that is made of it, at the same sizes on any device.

#include "bench/core_ops.hpp"

namespace kiln::bench {
namespace {

void time_blurs(Bench& bench) {
  const Region picture{.width = 4096, .height = 4096}, photograph{.width = 6000, .height = 4000};
  const auto sharpened = [](const Node& in) { return in.then("unsharp-mask", {{"std-dev", 2}}); };
  bench.time(blur("blurs: sigma 2, floats", picture, premultiplied, 2));
  bench.time(chain_of("blurs: sigma 2, straight floats", picture, straight, [](const Node& in) {
    return in.then("gaussian-blur", {{"std-dev", 2}});
  }));
  bench.time(chain_of("blurs: unsharp-mask, floats", picture, straight, sharpened));
  // Here no channel is alpha, so the work is exactly Halide's.
  bench.time(chain_of("blurs: unsharp-mask, data", picture, {.colours = 4, .light = Light::data}, sharpened));
  bench.time(blur("blurs: sigma 2, photograph", photograph, Format::rgb8(), 2));
  bench.time(chain_of("blurs: unsharp-mask, photograph", photograph, Format::rgb8(), sharpened));
}

const RegisterSuite blurs{time_blurs};

}  // namespace
}  // namespace kiln::bench
