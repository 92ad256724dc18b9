#include "graph/run/resources.hpp"

#include <algorithm>

namespace kiln {

Resources::Resources(EngineOptions options, std::shared_ptr<Hardware> other_hardware)
    : settings(std::move(options)),
      hardware(other_hardware ? std::move(other_hardware) : real_hardware(settings)),
      threads(settings.options.threads),
      host_pools(settings.options.cache),
      device(settings, *hardware),
      calibrator(settings, *hardware),
      history(*hardware),
      starter(settings, device, calibrator, history) {
  cache.set_limit(false, settings.options.cache);
  if (settings.options.opencl_queue != nullptr) device.share_queue();
}

Machine Resources::machine() {
  const EngineOptions& options = settings.options;
  Machine machine{.threads = options.threads,
                  .host_budget = options.memory,
                  .workload = workload(),
                  .prefers_device = settings.device.kind == DeviceChoice::Kind::opencl,
                  .tile = options.tile,
                  .caches_tiles = options.cache > 0};
  if (!device.is_absent()) machine.device = DeviceProfile{};
  calibrator.fill_in_speeds(machine);
  if (!machine.device) return machine;

  machine.device->is_built = [this](std::uint64_t signature) { return history.is_built(signature); };
  const Device* open = device.if_open();
  machine.device->is_open = open != nullptr && !starter.is_opening();
  if (machine.device->is_open) {
    machine.device->is_accelerator = is_accelerator(*open);
    machine.device->opening_seconds = 0;
    machine.device->opening_bytes = 0;
    machine.device->budget = device.budget(*open) - device.cache_budget(*open);
    machine.device->max_allocation = open->info().max_allocation;
  }
  return machine;
}

std::int64_t Resources::pixels_per_job(std::size_t bytes_per_pixel) {
  // The rest of a budget is for the tiles of other stages, and for summaries.
  constexpr std::uint64_t jobs_in_budget = 4;
  // An op can then count the pixels of a job in 32 bits.
  constexpr std::uint64_t most_pixels = 1 << 30;

  const EngineOptions& options = settings.options;
  std::uint64_t bytes = options.memory / jobs_in_budget;
  if (const Device* used = settings.device.kind == DeviceChoice::Kind::opencl ? &device.open() : device.if_open()) {
    bytes = std::min(
        {bytes, (device.budget(*used) - device.cache_budget(*used)) / jobs_in_budget, used->info().max_allocation});
  } else if (options.device_memory != 0 && !device.is_absent()) {
    bytes = std::min(bytes, options.device_memory / jobs_in_budget);
  }
  std::uint64_t pixels = std::min(bytes / std::max<std::size_t>(bytes_per_pixel, 1), most_pixels);
  if (const auto side = std::min<std::uint64_t>(options.tile, most_pixels); side > 0)
    pixels = std::min(pixels, side * side);
  return static_cast<std::int64_t>(std::max<std::uint64_t>(pixels, 1));
}

Workload Resources::workload() {
  return {.forgone_seconds = history.forgone_seconds(),
          .starting_seconds = starter.status().task_seconds,
          .timings_of = [this](std::uint64_t job) { return history.timings_of(job); },
          .were_wanted = [this](std::uint64_t kernels) { return history.were_wanted(kernels); }};
}

bool Resources::refresh_calibration() {
  Device* open = device.if_open();
  if (open == nullptr || starter.status().is_busy) return false;
  const bool measured_cpu = calibrator.refresh_cpu();
  return calibrator.refresh_device(*open, device.budget(*open)) || measured_cpu;
}

RenderContext Resources::context_for(const Plan& plan) {
  const EngineOptions& options = settings.options;
  Device* used = std::ranges::any_of(plan.stages, &Stage::on_device) ? &device.open() : nullptr;
  if (used != nullptr) {
    cache.set_limit(true, device.cache_budget(*used));
    // Transfers have queues of their own, so they would overtake the commands that the application has queued.
    if (device.shares_queue()) used->finish();
  }
  return {.host_pool = host_pools.for_tiles(plan.memory_limit.host, plan.host_pool_limit),
          .device = used,
          .cache = options.cache > 0 ? &cache : nullptr,
          .tuned_kernels = used != nullptr && settings.uses_tuned_kernels(used->info()),
          .simd = options.simd,
          .threads = options.threads};
}

CacheLookup Resources::cache_lookup() {
  if (settings.options.cache == 0) return {};
  return [this](const StageOutput& output, bool on_device, const Region& region, std::uint64_t change) {
    return cache.find(output.key, on_device, region, change);
  };
}

Tile Resources::allocate_result(const Region& region, const Format& format, bool on_device) {
  return on_device ? device.open().allocate(region, format) : host_tile(host_pools.for_results(), region, format);
}

std::shared_ptr<void> Resources::allocate_for_transfers(std::size_t bytes) {
  const std::optional<DeviceProfile> profile = machine().device;
  const bool may_be_used = profile && (profile->is_accelerator || settings.device.kind == DeviceChoice::Kind::opencl);
  if (!may_be_used) return allocate_host(bytes);
  try {
    return device.open().allocate_pinned(bytes);
  } catch (const DeviceFailure&) {
    return allocate_host(bytes);  // Any memory gives the same pixels.
  }
}

std::uint64_t Resources::allocated_bytes() {
  const Device* open = device.if_open();
  return host_pools.allocated_bytes() + (open != nullptr ? open->allocated_bytes() : 0);
}

void Resources::recover_from(const DeviceFailure& failure) {
  release_device_memory();
  device.check_after(failure);
}

void Resources::release_device_memory() {
  cache.clear(true);
  if (Device* open = device.if_open()) {
    open->pool().set_limit(0);
    open->pool().set_limit(device.budget(*open));
  }
}

}  // namespace kiln
