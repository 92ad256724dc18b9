// halide-peer cpu [TEXT]      Times what pipelines.cpp compiles, into an image that it has used before.

#include "halide_blur.h"
#include "halide_unsharp.h"

#include <HalideBuffer.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr int side = 4096, channels = 4, radius = 7;

/// Random samples with a margin around them. They are in huge pages, as kiln's images are, and last until the end.
Halide::Runtime::Buffer<float> picture(int margin) {
  constexpr std::size_t huge_page = 2 << 20;
  const int width = (side + 2 * margin) * channels, height = side + 2 * margin;
  const std::size_t bytes = (sizeof(float) * width * height / huge_page + 1) * huge_page;
  void* memory = std::aligned_alloc(huge_page, bytes);
  madvise(memory, bytes, MADV_HUGEPAGE);
  Halide::Runtime::Buffer<float> buffer{static_cast<float*>(memory), width, height};
  buffer.set_min(-margin * channels, -margin);
  std::minstd_rand random;
  buffer.for_each_value([&](float& value) { value = std::uniform_real_distribution<float>{0.1f, 1}(random); });
  return buffer;
}

template <class Run>
void report(const std::string& work, const std::string& only, const Run& run) {
  constexpr int samples = 31;
  if (work.find(only) == std::string::npos) return;
  run();
  std::vector<double> times;
  for (int i = 0; i < samples; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  std::printf("{\"work\": \"%s\", \"who\": \"Halide\", \"ms\": %.4f}\n", work.c_str(), times[samples / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string only = argc > 2 ? argv[2] : "";
  Halide::Runtime::Buffer<float> in = picture(radius), out = picture(0);
  report("blurs: sigma 2, floats", only, [&] { halide_blur(in, out); });
  report("blurs: unsharp-mask, floats", only, [&] { halide_unsharp(in, out); });
  report("blurs: unsharp-mask, data", only, [&] { halide_unsharp(in, out); });
}
