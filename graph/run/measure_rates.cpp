#include "graph/run/measure_rates.hpp"

#include "engine/compute/point_computation.hpp"
#include "engine/opencl/device_job.hpp"

#include <kiln/engine/formula.hpp>
#include <kiln/engine/parallel.hpp>

#include <chrono>
#include <cmath>

namespace kiln {
namespace {

/// A formula of nothing but multiply-adds. They form four independent chains, so that one need not wait for the one
/// before it.
struct Arithmetic {
  static constexpr int inputs = 0, chains = 4, rounds = 64;

  template <class F>
  static Rgba<F> pixel(Position<F> at, F k) {
    Rgba<F> v{at.x, at.y, at.x + 1, at.y + 1};
    for (int i = 0; i < rounds; ++i) v = {v.r * k + k, v.g * k + k, v.b * k + k, v.a * k + k};
    return {v.r + v.g + v.b + v.a, 0, 0, 0};
  }
};

/// Real ops also load, store and shuffle, and reach about this share of the rate of bare arithmetic.
constexpr double cpu_efficiency = 0.6, device_efficiency = 0.5;

/// The shortest time of a few runs. The first run touches fresh memory, and any run may be disturbed by other programs.
template <class Run>
double best_seconds(int runs, const Run& run) {
  double best = HUGE_VAL;
  for (int i = 0; i < runs; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

/// Holds the formula and the memory with which rates are measured.
class RateMeter {
public:
  RateMeter() {
    PixelProgram program;
    program.write(program.apply(formula_of<Arithmetic>(), {}, std::array{0.5f}, floats_), floats_);
    arithmetic_ = point_computation({std::move(program), {}});
  }

  void measure_cpu(Calibration& result, Simd simd, int threads) {
    const Tile from = host_tile(host_pool_, large_, floats_), to = host_tile(host_pool_, large_, floats_);
    constexpr std::int64_t rows_per_task = 16;
    const Grid bands{large_, {large_.width, rows_per_task, 1}};
    const double computing = best_seconds(2, [&] {
      parallel_for(bands.size(), [&](std::size_t i) {
        arithmetic_->run_on_cpu({{}, {&from, 1}, bands.tile(i)}, {host_pool_, simd});
      });
    });
    result.cpu_thread.operations = cpu_efficiency * operations_in(large_) / computing / threads;
    result.most_cpu_bytes = 2 * bytes_in(large_) / best_seconds(3, [&] { copy_pixels(from.pixels, to.pixels); });
  }

  void measure_device(DeviceProfile& result, Device& device) {
    const Tile from = device.allocate(large_, floats_), to = device.allocate(large_, floats_);
    DeviceSession session{device};
    const auto compute = [&](const Region& region) { arithmetic_->run_on_device({{}, {&from, 1}, region}, session); };
    result.launch_seconds = best_seconds(5, [&] { compute({.width = 1, .height = 1}); });
    // If the launch time was measured too high, subtracting it must not leave almost nothing.
    constexpr double least_share = 0.25;
    const auto beyond_launch = [&](double seconds) {
      return std::max(seconds - result.launch_seconds, seconds * least_share);
    };
    result.rates.operations =
        device_efficiency * operations_in(large_) / beyond_launch(best_seconds(3, [&] { compute(large_); }));
    result.rates.bytes = 2 * bytes_in(large_) / beyond_launch(best_seconds(3, [&] {
                           device.copy(from, large_, to, large_);
                           device.finish();
                         }));
    const Tile host = host_tile(host_pool_, large_, floats_);
    result.bus_bytes = 2 * bytes_in(large_) / best_seconds(3, [&] {
                         device.download(from, host.pixels);
                         device.upload(host.pixels, to);
                       });
  }

private:
  static double operations_in(const Region& region) {
    return static_cast<double>(Arithmetic::chains * Arithmetic::rounds) * region.pixels();
  }
  static double bytes_in(const Region& region) { return static_cast<double>(sizeof(float)) * region.pixels(); }

  static constexpr std::int64_t image_width = 4096;

  Region large_{.width = image_width, .height = measuring_bytes / 2 / sizeof(float) / image_width};
  Format floats_{.colours = 1};
  Pool host_pool_{allocate_host};
  std::shared_ptr<const Computation> arithmetic_;
};

}  // namespace

void measure_rates(Calibration& result, Device& device, Simd simd, int threads) {
  RateMeter meter;
  meter.measure_cpu(result, simd, threads);
  meter.measure_device(result.device, device);
}

}  // namespace kiln
