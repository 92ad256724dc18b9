// Reductions to 1500 pixels. Their peers are peers/cpu_opencv_resize.py and peers/gpu_torch_resize.py.

#include "bench/bench.hpp"

namespace kiln::bench {
namespace {

void time_resizing(Bench& bench) {
  const auto time = [&](const char* name, const Region& bounds, const Format& format, const char* filter) {
    bench.time(chain_of(name, bounds, format, [=](const Node& in) {
      return in.then("resize", {{"width", 1500}, {"filter", filter}});
    }));
  };
  const Region photograph{.width = 6000, .height = 4000};
  const Format photograph_format{.colours = 3, .light = Light::encoded, .type = SampleType::u8};
  time("resize: floats", {.width = 4096, .height = 4096}, premultiplied, "lanczos");
  time("resize: photograph, lanczos", photograph, photograph_format, "lanczos");
  time("resize: photograph, box", photograph, photograph_format, "box");
}

const RegisterSuite resizing{time_resizing};

}  // namespace
}  // namespace kiln::bench
