// How cost grows, and whether it has cliffs. Run it with only=scaling; chart.py draws the figures.

#include "bench/core_ops.hpp"

#include <fmt/format.h>

#include <thread>

namespace kiln::bench {
namespace {

Region square(std::int64_t side) { return {0, 0, 0, side, side, 1}; }

std::string point_on(std::string_view axis, std::string_view line, const auto& value) {
  return fmt::format("scaling with {}: {} at {}", axis, line, value);
}

void time_on_pictures(Bench& bench, std::string_view axis, const auto& value, const Region& bounds,
                      const Format& format) {
  for (const int sigma : {2, 32}) {
    bench.time(blur(point_on(axis, fmt::format("blur, sigma {}", sigma), value), bounds, format, sigma));
  }
  bench.time(mip_chain(point_on(axis, "mip chain", value), bounds, format));
  bench.time(six_point_ops(point_on(axis, "six point ops", value), bounds, format));
}

void time_threads(Bench& bench) {
  for (int threads = 1; threads <= static_cast<int>(std::thread::hardware_concurrency()); threads *= 2) {
    for (Work work : {blur(point_on("threads", "blur, sigma 2", threads), bench.picture(), premultiplied, 2),
                      blur(point_on("threads", "8-bit blur, sigma 2", threads), bench.picture(), srgb_bytes, 2),
                      cube_convolution(point_on("threads", "convolve3d 7^3", threads), bench.volume(), 7),
                      multiply_adds(point_on("threads", "bare multiply-adds", threads), bench)}) {
      work.threads = threads;
      bench.time(work);
    }
  }
}

void time_scaling(Bench& bench) {
  if (!bench.was_asked_for("scaling")) return;
  for (std::int64_t side = 256; side <= 16384; side *= 2)
    time_on_pictures(bench, "side", side, square(side), premultiplied);

  // 4.4 is the largest that is blurred directly.
  for (const double sigma : {0.5, 1.0, 2.0, 3.0, 4.4, 4.5, 7.9, 8.0, 16.0, 32.0, 64.0, 128.0, 500.0}) {
    bench.time(blur(point_on("sigma", "blur", sigma), bench.picture(), premultiplied, sigma));
  }

  const std::int64_t usual = bench.picture().width;
  for (const std::int64_t side : {usual - 96, usual - 1, usual, usual + 1, usual + 2}) {
    time_on_pictures(bench, "shape", side, square(side), premultiplied);
  }
  time_on_pictures(bench, "shape", "grey", square(usual), {.colours = 1});
  time_on_pictures(bench, "shape", "RGB", square(usual), {});
  time_on_pictures(bench, "shape", "8-bit RGB", square(usual), {.light = Light::encoded, .type = SampleType::u8});
  time_on_pictures(bench, "shape", "8-bit RGBA", square(usual), srgb_bytes);
  for (const std::int64_t side : {bench.volume().width - 1, bench.volume().width, bench.volume().width + 1}) {
    bench.time(cube_convolution(point_on("shape", "convolve3d 5^3", side), {0, 0, 0, side, side, side}, 5));
  }
  if (bench.on_cpu()) time_threads(bench);
}

const RegisterSuite scaling{time_scaling};

}  // namespace
}  // namespace kiln::bench
