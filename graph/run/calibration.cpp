#include "graph/run/calibration.hpp"

#include "engine/cache_folder.hpp"
#include "graph/plan/file_version.hpp"
#include "graph/run/measure_rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <set>
#include <sstream>

namespace kiln {
namespace {

/// How long it usually takes to open a GPU's driver, and to run `calibrate`.
constexpr double usual_opening_seconds = 0.5, calibrating_seconds = 0.5;
/// NVIDIA's compiler takes this long over an unrolled kernel. Most kernels take 0.3 s, but the planner assumes the
/// worst, so that the first use of a GPU is never slower than the CPU would have been.
constexpr double longest_build_seconds = 1.5;

/// The drivers that the OpenCL loader is set up to load.
struct InstalledDrivers {
  /// Changes when a driver is installed or removed, or the loader is told to look elsewhere.
  std::string key;
  std::size_t count = 0;
};

InstalledDrivers find_installed_drivers() {
  const auto variable = [](const char* name) -> std::string {
    return std::getenv(name) != nullptr ? std::getenv(name) : "";
  };
  const std::string named = variable("OCL_ICD_VENDORS"), libraries = variable("OCL_ICD_FILENAMES");
  const std::string vendors = named.empty() ? "/etc/OpenCL/vendors" : named;
  constexpr int entry_version = 1;  // Raising it makes every cached figure obsolete.
  InstalledDrivers drivers{fmt::format("{} {} {} {}", entry_version, vendors, file_version(vendors), libraries)};
  std::error_code is_no_folder;
  for (const auto& entry : std::filesystem::directory_iterator{vendors, is_no_folder}) {
    if (entry.path().extension() == ".icd") ++drivers.count;
  }
  if (!libraries.empty()) drivers.count += 1 + std::ranges::count(libraries, ':');
  return drivers;
}

const InstalledDrivers& installed_drivers() {
  // Read once, before OpenCL is opened: some loaders cut the list of file names short, in place, as they parse it.
  static const InstalledDrivers drivers = find_installed_drivers();
  return drivers;
}

const std::string& drivers_key() { return installed_drivers().key; }

/// A driver lists no devices if it fails to start, or if its GPU is busy or hidden. So a list without an accelerator is
/// proof only if every installed driver appears in it.
bool proves_no_accelerator(const std::vector<DeviceInfo>& devices) {
  std::set<std::string> platforms;
  for (const DeviceInfo& device : devices) {
    if (device.kind != "cpu") return false;
    platforms.insert(device.platform);
  }
  return !platforms.empty() && platforms.size() >= installed_drivers().count;
}

std::string calibration_key(Simd simd) { return fmt::format("{} {}", drivers_key(), static_cast<int>(simd)); }

std::string today_key() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::to_string(std::chrono::duration_cast<std::chrono::days>(now).count());
}

/// The figures that are cached, in their order in the entry.
std::array<double*, 9> figures_of(Calibration& c) {
  return {&c.cpu_thread.bytes,      &c.cpu_thread.operations,   &c.most_cpu_bytes,
          &c.device.rates.bytes,    &c.device.rates.operations, &c.device.bus_bytes,
          &c.device.launch_seconds, &c.device.opening_seconds,  &c.device.build_seconds};
}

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

Calibration calibrate(Device& device, double opening_seconds, Simd simd, int threads) {
  Calibration result = guessed_calibration(simd);
  measure_rates(result, device, simd, threads);
  // Pinning buffers, and closing the driver at the end, add half as much again to the time of opening.
  constexpr double opening_overhead = 1.5;
  // The first opening may be much slower than later ones, so the figure is capped.
  result.device.opening_seconds = std::min(opening_overhead * opening_seconds, usual_opening_seconds);
  result.device.build_seconds = longest_build_seconds;
  result.device_name = device.info().name;
  result.threads = threads;
  return result;
}

void note_devices(const std::vector<DeviceInfo>& devices) {
  const std::string& key = drivers_key();
  const std::string absent_on = proves_no_accelerator(devices) ? today_key() : "";
  if (read_cached("no-accelerator", key).value_or("") != absent_on) write_cached("no-accelerator", key, absent_on);
}

bool was_built(std::uint64_t signature) {
  return read_cached("built", fmt::format("{} {}", drivers_key(), signature)).has_value();
}

void note_built(std::uint64_t signature) { write_cached("built", fmt::format("{} {}", drivers_key(), signature), ""); }

}  // namespace kiln
