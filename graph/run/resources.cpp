#include "graph/run/resources.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace kiln {
namespace {

DeviceChoice parse_device_choice(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text == "auto") return {};
  if (text == "cpu") return {DeviceChoice::Kind::cpu};
  if (text == "opencl") return {DeviceChoice::Kind::opencl};
  constexpr std::string_view prefix = "opencl:";
  if (int index = 0; text.starts_with(prefix)) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + prefix.size(), end, index);
    if (error == std::errc{} && stop == end && index >= 0) return {DeviceChoice::Kind::opencl, index};
  }
  throw Error(fmt::format("'{}' is no device: say auto, cpu, opencl or opencl:N", text));
}

std::uint64_t default_host_budget() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)) / 2;
}

/// OpenCL cannot say how much is free, so this leaves room for the driver, the display and other programs.
std::uint64_t default_device_budget(const DeviceInfo& device) { return device.memory / 10 * 6; }

}  // namespace

struct Resources::Threads {
  tbb::task_arena arena;
};

Resources::Resources(EngineOptions options)
    : options_(std::move(options)), choice_(parse_device_choice(options_.device)) {
  if (options_.threads < 0 || options_.tile < 0) throw Error("the thread count and the tile size cannot be negative");
  if (options_.simd > best_simd()) throw Error("this processor does not have the SIMD level that was asked for");
  const int cores = tbb::info::default_concurrency();
  options_.threads = options_.threads == 0 ? cores : std::min(options_.threads, cores);
  if (options_.memory == 0) options_.memory = default_host_budget();
  threads_ = std::make_unique<Threads>(Threads{tbb::task_arena{options_.threads}});
}

Resources::~Resources() = default;

ClDevice& Resources::device() {
  const std::scoped_lock lock{opening_};
  if (choice_.kind == DeviceChoice::Kind::cpu)
    throw Error("this needs an OpenCL device, and the engine was told to use the CPU");
  if (!device_) {
    device_ = std::make_unique<ClDevice>(choice_.index);
    device_->pool().set_limit(machine(device_.get()).device->budget);
  }
  return *device_;
}

bool Resources::device_is_open() {
  const std::scoped_lock lock{opening_};
  return device_ != nullptr;
}

Machine Resources::machine(const ClDevice* device) const {
  Machine machine{.prefers_device = choice_.kind == DeviceChoice::Kind::opencl,
                  .threads = options_.threads,
                  .host_budget = options_.memory,
                  .tile = options_.tile};
  if (device != nullptr) {
    const DeviceInfo& info = device->info();
    machine.device = {options_.device_memory != 0 ? options_.device_memory : default_device_budget(info),
                      info.max_allocation};
  }
  return machine;
}

Workshop Resources::workshop(ClDevice* device) {
  const bool is_gpu = device != nullptr && device->info().kind == "gpu";
  const bool tuned = options_.kernels == Kernels::by_device ? is_gpu : options_.kernels == Kernels::tuned;
  return {host_pool_, device, tuned, options_.simd, options_.threads};
}

Tile Resources::allocate_result(const Region& region, const Format& format, bool on_device) {
  if (on_device) return device().allocate(region, format);
  // Enough for the next result of this size, levels included, to find this one's pages once the caller lets go.
  const std::size_t bytes = region.pixels() * format.pixel_bytes();
  result_pool_.raise_limit(2 * bytes);
  return host_tile(result_pool_, region, format);
}

void Resources::with_threads(const std::function<void()>& work) { threads_->arena.execute(work); }

}  // namespace kiln
