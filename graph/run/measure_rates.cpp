#include "graph/run/measure_rates.hpp"

#include "engine/compute/point_computation.hpp"
#include "engine/threads.hpp"
#include "kernels/multiply_adds.hpp"

#include <kiln/engine/formula.hpp>

#include <chrono>
#include <cmath>

namespace kiln {
namespace {

/// The multiply-adds of one pixel form independent chains, so that one need not wait for the one before it.
constexpr std::int32_t arithmetic_chains = 4, arithmetic_rounds = 64;

/// The formula that kernels/multiply_adds.cl is on a device.
struct Arithmetic {
  static constexpr int inputs = 0;

  template <class F>
  static Rgba<F> pixel(Position<F> at, F k) {
    Rgba<F> v{at.x, at.y, at.x + 1, at.y + 1};
    for (int i = 0; i < arithmetic_rounds; ++i) v = {v.r * k + k, v.g * k + k, v.b * k + k, v.a * k + k};
    return {v.r + v.g + v.b + v.a, 0, 0, 0};
  }
};

/// Real ops also load, store and shuffle, and reach about this share of the rate of bare arithmetic.
constexpr double cpu_efficiency = 0.6, device_efficiency = 0.5;

/// A GPU that copies this many bytes a second is so much faster at arithmetic than a CPU that the exact rate matters
/// little. That rate is then estimated, because building a kernel to time it would delay the real work.
constexpr double large_gpu_bytes = 400e9, large_gpu_operations_per_byte = 6;

Format grey_floats() { return {.colours = 1}; }

constexpr std::int64_t measured_width = 4096;
/// One of the two images.
constexpr Region measured_image{.width = measured_width,
                                .height = measuring_bytes / 2 / sizeof(float) / measured_width};

double operations_in(const Region& region) { return volume_of(region) * arithmetic_chains * arithmetic_rounds; }
double bytes_in(const Region& region) { return volume_of(region) * sizeof(float); }

/// The shortest time of a few runs. The first run touches fresh memory, and any run may be disturbed by other programs.
template <class Run>
double best_seconds(const Run& run) {
  constexpr int runs = 3;
  double best = HUGE_VAL;
  for (int i = 0; i < runs; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

Rates measure_cpu_rates(Simd simd, int threads) {
  PixelProgram program;
  program.write(program.apply(formula_of<Arithmetic>(), {}, std::array{0.5f}, grey_floats()), grey_floats());
  const std::shared_ptr<const Computation> arithmetic = point_computation({std::move(program), {}});

  Pool pool{allocate_host};
  const Tile from = host_tile(pool, measured_image, grey_floats()), to = host_tile(pool, measured_image, grey_floats());
  const auto compute = [&](const Region& region) {
    constexpr std::int64_t rows_per_task = 8;
    const Grid bands{region, {region.width, rows_per_task, 1}};
    parallel_for(bands.size(), [&](std::size_t i) {
      arithmetic->run_on_cpu({{}, {&from, 1}, bands.tile(i)}, {pool, simd});
    });
  };
  // This many rows take a thread a few milliseconds.
  constexpr std::int64_t rows_per_thread = 64;
  const Region computed{.width = measured_width, .height = std::min(rows_per_thread * threads, measured_image.height)};

  Rates rates;
  Threads{threads}.run([&] {
    // Memory that was never written would all be read from one page of zeros.
    copy_pixels(to.pixels, from.pixels);
    rates.operations = cpu_efficiency * operations_in(computed) / best_seconds([&] { compute(computed); });
    rates.bytes = 2 * bytes_in(measured_image) / best_seconds([&] { copy_pixels(from.pixels, to.pixels); });
  });
  return rates;
}

void measure_device_rates(Device& device, DeviceProfile& result) {
  const Tile from = device.allocate(measured_image, grey_floats()), to = device.allocate(measured_image, grey_floats());
  const auto copy = [&](const Region& region) {
    device.copy(from, region, to, region);
    device.finish();
  };
  result.launch_seconds = best_seconds([&] { copy({.width = 1, .height = 1}); });
  const auto seconds_beyond_launch = [&](const auto& run) {
    // If the launch time was measured too high, subtracting it must not leave almost nothing.
    constexpr double least_share = 0.25;
    const double seconds = best_seconds(run);
    return std::max(seconds - result.launch_seconds, seconds * least_share);
  };
  result.rates.bytes = 2 * bytes_in(measured_image) / seconds_beyond_launch([&] { copy(measured_image); });

  if (result.rates.bytes >= large_gpu_bytes) {
    result.rates.operations = result.rates.bytes * large_gpu_operations_per_byte;
  } else {
    const std::string program{kernels::multiply_adds};
    const std::array<ClArgument, 2> arguments{ClBuffer{from.memory.get()}, arithmetic_rounds};
    const ClLaunch launch{.kernel = "multiply_adds", .items = {measured_image.width, measured_image.height, 1}};
    result.rates.operations = device_efficiency * operations_in(measured_image) / seconds_beyond_launch([&] {
                                device.launch(program, launch, {arguments});
                                device.finish();
                              });
  }

  constexpr Region band{.width = measured_width, .height = 256};
  const std::shared_ptr<void> pinned = device.allocate_pinned(band.pixels() * sizeof(float));
  const Pixels host = Pixels::packed(static_cast<std::byte*>(pinned.get()), band, grey_floats());
  result.bus_bytes = 2 * bytes_in(band) / best_seconds([&] {
                       device.download(from, host);
                       device.upload(host, to);
                     });
}

}  // namespace kiln
