#include "graph/run/calibration.hpp"

#include "engine/cache_folder.hpp"
#include "graph/plan/file_version.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <set>

namespace kiln {
namespace {

/// How long it usually takes to open a GPU's driver and to close it again.
constexpr double usual_opening_seconds = 0.45;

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
  constexpr int entry_version = 2;  // Raising it makes every cached figure obsolete.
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

std::string cpu_key(Simd simd, int threads) { return fmt::format("cpu {} {}", static_cast<int>(simd), threads); }

std::string kernels_key(std::uint64_t kernels) { return fmt::format("{} {}", drivers_key(), kernels); }

const char* name_of(KernelNote note) { return note == KernelNote::built ? "built" : "wanted"; }

std::string today_key() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::to_string(std::chrono::duration_cast<std::chrono::days>(now).count());
}

/// These two list the figures that are cached, in their order in the entry.
std::array<double*, 2> figures_of(Rates& cpu) { return {&cpu.bytes, &cpu.operations}; }
std::array<double*, 5> figures_of(DeviceProfile& device) {
  return {&device.rates.bytes, &device.rates.operations, &device.bus_bytes, &device.launch_seconds,
          &device.opening_seconds};
}

/// Fills in the figures from the cache, if it has them.
std::optional<Measurement> recall_into(std::span<double* const> figures, std::string_view key) {
  std::optional<Measurement> kept = recall_measurement(key, figures.size());
  for (std::size_t i = 0; kept && i < figures.size(); ++i) *figures[i] = kept->figures[i];
  return kept;
}

/// Stores the figures, and returns their expiry.
TimePoint keep_from(std::span<double* const> figures, std::string_view key, const std::string& subject, TimePoint now) {
  Measurement measured{.subject = subject, .time = now};
  for (const double* figure : figures) measured.figures.push_back(*figure);
  return keep_measurement(key, std::move(measured)).expiry(now);
}

/// A device that seems slow is never opened, and so is never measured again. So once its figures have expired, it is
/// taken to be at least as fast as the guess.
void raise_to(const DeviceProfile& guess, DeviceProfile& device) {
  device.rates = {std::max(device.rates.bytes, guess.rates.bytes),
                  std::max(device.rates.operations, guess.rates.operations)};
  device.bus_bytes = std::max(device.bus_bytes, guess.bus_bytes);
  device.launch_seconds = std::min(device.launch_seconds, guess.launch_seconds);
}

}  // namespace

Calibration guessed_calibration(Simd simd, int threads) {
  constexpr std::array<double, simd_levels> operations_of_a_thread{4e9, 15e9, 15e9};
  constexpr double bytes_of_a_thread = 15e9, most_bytes = 60e9;
  return {.cpu = {std::min(bytes_of_a_thread * threads, most_bytes),
                  operations_of_a_thread.at(static_cast<std::size_t>(simd)) * threads},
          .device = {.rates = {400e9, 4e12},
                     .bus_bytes = 12e9,
                     .launch_seconds = 30e-6,
                     .opening_seconds = usual_opening_seconds,
                     .opening_bytes = 300 << 20,
                     // NVIDIA's compiler takes from 0.1 s to over a second.
                     .build_seconds = 0.4}};
}

Calibration recall_calibration(Simd simd, int threads, TimePoint now) {
  const Calibration guess = guessed_calibration(simd, threads);
  Calibration known = guess;
  known.device.is_accelerator = read_cached("no-accelerator", drivers_key()) != today_key();
  if (const auto kept = recall_into(figures_of(known.cpu), cpu_key(simd, threads)))
    known.cpu_expiry = kept->expiry(now);
  if (const auto kept = recall_into(figures_of(known.device), drivers_key())) {
    known.device_name = kept->subject;
    known.device_expiry = kept->expiry(now);
    if (known.device_expiry <= now) raise_to(guess.device, known.device);
  }
  return known;
}

void keep_cpu_calibration(Calibration& measured, Simd simd, int threads, TimePoint now) {
  measured.cpu_expiry = keep_from(figures_of(measured.cpu), cpu_key(simd, threads), "cpu", now);
}

void keep_device_calibration(Calibration& measured, TimePoint now) {
  measured.device_expiry = keep_from(figures_of(measured.device), drivers_key(), measured.device_name, now);
}

double cost_of_opening(double seconds) {
  // Pinning buffers, and closing the driver at the end, add half as much again.
  constexpr double overhead = 1.5;
  // The first opening may be much slower than later ones, so the figure is capped.
  return std::min(overhead * seconds, usual_opening_seconds);
}

void note_devices(const std::vector<DeviceInfo>& devices) {
  const std::string& key = drivers_key();
  const std::string absent_on = proves_no_accelerator(devices) ? today_key() : "";
  if (read_cached("no-accelerator", key).value_or("") != absent_on) write_cached("no-accelerator", key, absent_on);
}

bool has_kernel_note(KernelNote note, std::uint64_t kernels) {
  return read_cached(name_of(note), kernels_key(kernels)).has_value();
}

void write_kernel_note(KernelNote note, std::uint64_t kernels) {
  if (!has_kernel_note(note, kernels)) write_cached(name_of(note), kernels_key(kernels), "");
}

}  // namespace kiln
