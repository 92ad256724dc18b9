// Small medians of a volume and of a photograph. The peers are in peers/medians.py.

#include "bench/bench.hpp"

#include <fmt/format.h>

namespace kiln::bench {
namespace {

void time_medians(Bench& bench) {
  const Region volume{0, 0, 0, 512, 512, bench.on_cpu() ? 16 : 256}, photograph{.width = 6000, .height = 4000};
  const Format words{.colours = 1, .light = Light::data, .type = SampleType::u16};
  for (const int side : {3, 5}) {
    bench.time(chain_of(fmt::format("medians: {}^3, u16", side), volume, words, [&](const Node& in) {
      return in.then("median", {{"size", std::to_string(side)}});
    }));
  }
  // The circle of radius 1 is a square of 3x3.
  for (const auto& [radius, shape] : {std::pair{1, "circle"}, {2, "circle"}, {2, "square"}}) {
    const std::vector<Argument> arguments{{"radius", radius}, {"neighborhood", shape}};
    bench.time(chain_of(fmt::format("medians: photograph, {} of radius {}", shape, radius), photograph, Format::rgb8(),
                        [&](const Node& in) { return in.then("median-blur", arguments); }));
  }
}

const RegisterSuite medians{time_medians};

}  // namespace
}  // namespace kiln::bench
