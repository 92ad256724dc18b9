#include "graph/run/resources.hpp"

#include "graph/run/measure_rates.hpp"

#include <algorithm>

namespace kiln {
namespace {

bool is_accelerator(const Device& device) { return device.info().kind != "cpu"; }

bool uses_tuned_kernels(Kernels choice, const Device* device) {
  if (choice != Kernels::by_device) return choice == Kernels::tuned;
  return device != nullptr && device->info().kind == "gpu";
}

}  // namespace

Resources::Resources(EngineOptions options, std::shared_ptr<Hardware> other_hardware)
    : settings(std::move(options)),
      hardware(other_hardware ? std::move(other_hardware) : real_hardware(settings)),
      threads(settings.options.threads),
      host_pools(settings.options.memory, settings.options.cache),
      device(settings, *hardware),
      calibrator(*hardware),
      history(*hardware) {
  cache.set_limit(false, settings.options.cache);
  if (settings.options.opencl_queue != nullptr) device.share_queue();
}

Machine Resources::machine() {
  const EngineOptions& options = settings.options;
  Machine machine{.threads = options.threads,
                  .host_budget = options.memory,
                  .prefers_device = settings.device.kind == DeviceChoice::Kind::opencl,
                  .forgone_seconds = history.forgone_seconds(),
                  .tile = options.tile,
                  .caches_tiles = options.cache > 0};
  if (!device.is_absent()) machine.device = DeviceProfile{};
  calibrator.fill_in_speeds(machine);
  if (!machine.device) return machine;

  machine.device->is_built = [this](std::uint64_t signature) { return history.is_built(signature); };
  if (const Device* open = device.if_open()) {
    machine.device->is_accelerator = is_accelerator(*open);
    machine.device->opening_seconds = 0;
    machine.device->opening_bytes = 0;
    machine.device->budget = device.budget(*open) - device.cache_budget(*open);
    machine.device->max_allocation = open->info().max_allocation;
  }
  return machine;
}

bool Resources::calibrate_once() {
  Device& open = *device.if_open();
  const bool fits_budgets = std::min(settings.options.memory, device.budget(open)) >= measuring_bytes;
  if (!is_accelerator(open) || !fits_budgets || !calibrator.measure_once(open)) return false;
  release_device_memory();
  return true;
}

void Resources::note_run(const Stages& stages, double forgone_seconds) {
  const bool used_device = std::ranges::any_of(stages, &Stage::on_device);
  if (used_device && forgone_seconds == 0) {
    history.clear_forgone();
  } else {
    history.add_forgone(forgone_seconds);
  }
  if (used_device && is_accelerator(*device.if_open())) history.note_built_kernels(stages);
}

RenderContext Resources::context_for(const Plan& plan) {
  const EngineOptions& options = settings.options;
  Device* used = std::ranges::any_of(plan.stages, &Stage::on_device) ? &device.open() : nullptr;
  if (used != nullptr) {
    cache.set_limit(true, device.cache_budget(*used));
    // Transfers have queues of their own, so they would overtake the commands that the application has queued.
    if (device.shares_queue()) used->finish();
  }
  return {.host_pool = host_pools.for_tiles(plan.memory_limit.host),
          .device = used,
          .cache = options.cache > 0 ? &cache : nullptr,
          .tuned_kernels = uses_tuned_kernels(options.kernels, used),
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
