#include "graph/run/calibration.hpp"

#include "engine/cache_folder.hpp"
#include "engine/compute/point_computation.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/parallel.hpp"
#include "graph/plan/file_version.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <sstream>

namespace kiln {
namespace {

constexpr double usual_opening_seconds = 0.5, calibrating_seconds = 0.5;
/// NVIDIA's compiler takes this long over an unrolled kernel. Most take 0.3 s, but a first use is never to lose to the
/// CPU.
constexpr double longest_build_seconds = 1.5;

/// Changes when a driver is installed or removed, or the loader is told to look elsewhere.
const std::string& drivers_key() {
  // Read once, before OpenCL is opened: some loaders cut the list of file names short, in place, as they parse it.
  static const std::string key = [] {
    const auto variable = [](const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; };
    std::string vendors = variable("OCL_ICD_VENDORS");
    if (vendors.empty()) vendors = "/etc/OpenCL/vendors";
    return fmt::format("1 {} {} {}", vendors, file_version(vendors), variable("OCL_ICD_FILENAMES"));
  }();
  return key;
}

std::string calibration_key(Simd simd) { return fmt::format("{} {}", drivers_key(), static_cast<int>(simd)); }

std::string today_key() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::to_string(std::chrono::duration_cast<std::chrono::days>(now).count());
}

std::array<double*, 9> figures_of(Calibration& c) {
  return {&c.cpu_thread.bytes,      &c.cpu_thread.operations,   &c.most_cpu_bytes,
          &c.device.rates.bytes,    &c.device.rates.operations, &c.device.bus_bytes,
          &c.device.launch_seconds, &c.device.opening_seconds,  &c.device.build_seconds};
}

/// Nothing but multiply-adds, in four chains so that none waits for the last.
struct Arithmetic {
  static constexpr int inputs = 0, rounds = 64;

  template <class F>
  static Rgba<F> pixel(Position<F> at, F k) {
    Rgba<F> v{at.x, at.y, at.x + 1, at.y + 1};
    for (int i = 0; i < rounds; ++i) v = {v.r * k + k, v.g * k + k, v.b * k + k, v.a * k + k};
    return {v.r + v.g + v.b + v.a, 0, 0, 0};
  }
};

/// Real ops also load, store and shuffle, and reach about this share of the rate of bare arithmetic.
constexpr double cpu_efficiency = 0.6, device_efficiency = 0.5;

/// The least of a few runs, since the first touches fresh memory and any may be disturbed.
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

class Calibrator {
public:
  Calibrator() {
    PixelProgram program;
    program.write(program.apply(formula_of<Arithmetic>(), {}, std::array{0.5f}, floats_), floats_);
    arithmetic_ = point_computation(std::move(program), {});
  }

  void measure_cpu(Calibration& result, Simd simd, int threads) {
    const Tile from = host_tile(host_pool_, large_, floats_), to = host_tile(host_pool_, large_, floats_);
    const Grid bands{large_, {large_.width, 16, 1}};
    const double computing = best_seconds(2, [&] {
      parallel_for(bands.size(), [&](std::size_t i) {
        arithmetic_->run_on_cpu({{}, {&from, 1}, bands.tile(i)}, simd);
      });
    });
    result.cpu_thread.operations = cpu_efficiency * operations_in(large_) / computing / threads;
    result.most_cpu_bytes = 2 * bytes_in(large_) / best_seconds(3, [&] { copy_pixels(from.pixels, to.pixels); });
  }

  void measure_device(DeviceProfile& result, ClDevice& device) {
    const Tile from = device.allocate(large_, floats_), to = device.allocate(large_, floats_);
    DeviceSession session{device};
    const auto compute = [&](const Region& region) { arithmetic_->run_on_device({{}, {&from, 1}, region}, session); };
    result.launch_seconds = best_seconds(5, [&] { compute({.width = 1, .height = 1}); });
    const auto beyond_launch = [&](double seconds) { return std::max(seconds - result.launch_seconds, seconds / 4); };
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
  static double operations_in(const Region& region) { return 4.0 * Arithmetic::rounds * region.pixels(); }
  static double bytes_in(const Region& region) { return 4.0 * region.pixels(); }

  /// 64 MiB, which few caches hold.
  Region large_{.width = 4096, .height = 4096};
  Format floats_{.colours = 1};
  Pool host_pool_{allocate_host};
  std::shared_ptr<const Computation> arithmetic_;
};

}  // namespace

Calibration guessed_calibration(Simd simd) {
  constexpr std::array<double, simd_levels> operations{4e9, 15e9, 20e9};
  return {.cpu_thread = {15e9, operations.at(static_cast<std::size_t>(simd))},
          .most_cpu_bytes = 60e9,
          .device = {.rates = {400e9, 4e12},
                     .bus_bytes = 12e9,
                     .launch_seconds = 30e-6,
                     .opening_seconds = usual_opening_seconds,
                     .opening_bytes = 300 << 20,
                     .build_seconds = longest_build_seconds + calibrating_seconds}};
}

Rates Calibration::cpu(int threads) const {
  return {std::min(cpu_thread.bytes * threads, most_cpu_bytes), cpu_thread.operations * threads};
}

Calibration recall_calibration(Simd simd, int threads) {
  Calibration guessed = guessed_calibration(simd), kept = guessed;
  guessed.device.is_accelerator = read_cached("no-accelerator", drivers_key()) != today_key();

  std::istringstream text{read_cached("calibration", calibration_key(simd)).value_or("")};
  text.imbue(std::locale::classic());
  for (double* figure : figures_of(kept)) text >> *figure;
  text >> kept.threads >> std::quoted(kept.device_name);
  return text && guessed.device.is_accelerator && kept.threads >= threads ? kept : guessed;
}

void keep_calibration(const Calibration& measured, Simd simd) {
  Calibration copy = measured;
  std::ostringstream text;
  for (const double* figure : figures_of(copy)) text << fmt::format("{} ", *figure);
  text << fmt::format("{} ", copy.threads) << std::quoted(copy.device_name);
  write_cached("calibration", calibration_key(simd), text.str());
}

Calibration calibrate(ClDevice& device, double opening_seconds, Simd simd, int threads) {
  Calibration result = guessed_calibration(simd);
  Calibrator calibrator;
  calibrator.measure_cpu(result, simd, threads);
  calibrator.measure_device(result.device, device);
  // Pinning buffers, and closing the driver at the end, add half as much again. A cold first opening is not typical.
  result.device.opening_seconds = std::min(1.5 * opening_seconds, usual_opening_seconds);
  result.device.build_seconds = longest_build_seconds;
  result.device_name = device.info().name;
  result.threads = threads;
  return result;
}

void note_accelerator(bool present) {
  const std::string& key = drivers_key();
  const std::string absent_on = present ? "" : today_key();
  if (read_cached("no-accelerator", key).value_or("") != absent_on) write_cached("no-accelerator", key, absent_on);
}

bool was_built(std::uint64_t signature) {
  return read_cached("built", fmt::format("{} {}", drivers_key(), signature)).has_value();
}

void note_built(std::uint64_t signature) { write_cached("built", fmt::format("{} {}", drivers_key(), signature), ""); }

}  // namespace kiln
