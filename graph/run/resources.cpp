#include "graph/run/resources.hpp"

#include "graph/run/measure_rates.hpp"

#include <fmt/format.h>
#include <kiln/engine/host.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>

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

}  // namespace

Resources::Resources(EngineOptions options)
    : options_(std::move(options)), choice_(parse_device_choice(options_.device)) {
  if (options_.threads < 0 || options_.tile < 0) throw Error("the thread count and the tile size cannot be negative");
  if (options_.simd > best_simd()) throw Error("this processor does not have the SIMD level that was asked for");
  if (!options_.sandbox.empty()) sandbox_ = Sandbox{options_.sandbox};
  const int cores = available_cores();
  options_.threads = options_.threads == 0 ? cores : std::min(options_.threads, cores);
  if (options_.memory == 0) options_.memory = available_memory() / 2;
  calibration_ = choice_.kind == DeviceChoice::Kind::cpu ? guessed_calibration(options_.simd)
                                                         : recall_calibration(options_.simd, options_.threads);
  cache_.set_limit(false, options_.cache);
  threads_.emplace(options_.threads);
  if (options_.opencl_queue == nullptr) return;
  if (choice_.kind == DeviceChoice::Kind::cpu || choice_.index) {
    throw Error(fmt::format("the OpenCL queue chooses the device, so say auto or opencl, not {}", options_.device));
  }
  share_queue();
}

ClDevice& Resources::device() {
  const std::scoped_lock lock{mutex_};
  if (choice_.kind == DeviceChoice::Kind::cpu) {
    throw Error("this needs an OpenCL device, and the engine was told to use the CPU");
  }
  if (!device_ && !opening_failure_) open_device();
  if (opening_failure_) throw DeviceFailure(*opening_failure_);
  return *device_;
}

void Resources::open_device() {
  const auto start = std::chrono::steady_clock::now();
  try {
    device_ = options_.opencl_queue != nullptr ? std::make_unique<ClDevice>(options_.opencl_queue)
                                               : std::make_unique<ClDevice>(choice_.index);
    device_->pool().set_limit(device_budget());
    cache_.set_limit(true, std::min(options_.cache, device_budget() / 2));
  } catch (const DeviceFailure& failure) {
    opening_failure_ = failure.what();
  }
  opening_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  calibration_.device.is_accelerator = device_ && device_->info().kind != "cpu";
  if (device_ && options_.opencl_queue == nullptr) note_devices(opencl_devices());
}

/// OpenCL cannot say how much is free, so the default leaves room for the driver, the display and other programs.
std::uint64_t Resources::device_budget() const {
  return options_.device_memory != 0 ? options_.device_memory : device_->info().memory / 10 * 6;
}

ClDevice* Resources::device_if_open() {
  const std::scoped_lock lock{mutex_};
  return device_.get();
}

bool Resources::opened_opencl() {
  const std::scoped_lock lock{mutex_};
  return device_ || opening_failure_;
}

_cl_command_queue* Resources::share_queue() {
  shares_queue_ = true;
  return device().queue();
}

Machine Resources::machine() {
  const std::scoped_lock lock{mutex_};
  Machine machine{.threads = options_.threads,
                  .cpu = calibration_.cpu(options_.threads),
                  .host_budget = options_.memory,
                  .prefers_device = choice_.kind == DeviceChoice::Kind::opencl,
                  .forgone_seconds = forgone_seconds_,
                  .tile = options_.tile,
                  .caches_tiles = options_.cache > 0};
  if (choice_.kind == DeviceChoice::Kind::cpu || opening_failure_) return machine;
  machine.device = calibration_.device;
  machine.device->is_built = [this](std::uint64_t signature) { return is_built(signature); };
  if (device_) {
    machine.device->opening_seconds = 0;
    machine.device->opening_bytes = 0;
    machine.device->budget = device_budget() - std::min(options_.cache, device_budget() / 2);
    machine.device->max_allocation = device_->info().max_allocation;
  }
  return machine;
}

bool Resources::calibrate_once() {
  std::unique_lock lock{mutex_};
  if (!calibration_.device.is_accelerator || calibration_.device_name == device_->info().name) return false;
  if (std::min(options_.memory, device_budget()) < measuring_bytes) return false;
  calibration_.device_name = device_->info().name;
  lock.unlock();  // measuring runs tasks, and a thread that waits for them may take up another render's
  try {
    const Calibration measured = calibrate(*device_, opening_seconds_, options_.simd, options_.threads);
    // An application's device need not be the one that others would get, and it was open already.
    if (options_.opencl_queue == nullptr) keep_calibration(measured, options_.simd);
    release_device_memory();
    lock.lock();
    calibration_ = measured;
    return true;
  } catch (const DeviceFailure&) {
    return false;  // the guesses stand, and a device that is broken fails the render in its turn
  }
}

bool Resources::is_built(std::uint64_t signature) {
  const std::scoped_lock lock{mutex_};
  if (!built_.contains(signature) && was_built(signature)) built_.insert(signature);
  return built_.contains(signature);
}

void Resources::note_placement(double forgone_seconds, const Stages& stages) {
  const std::scoped_lock lock{mutex_};
  const bool used_device = std::ranges::any_of(stages, &Stage::on_device);
  forgone_seconds_ = used_device && forgone_seconds == 0 ? 0 : forgone_seconds_ + forgone_seconds;
  if (!used_device || !calibration_.device.is_accelerator) return;
  for (const Stage& stage : stages) {
    if (!stage.on_device || !stage.computation) continue;
    const std::uint64_t signature = stage.computation->signature();
    if (built_.insert(signature).second && !was_built(signature)) note_built(signature);
  }
}

void Resources::note_forgone(double seconds) {
  const std::scoped_lock lock{mutex_};
  forgone_seconds_ += seconds;
}

RenderContext Resources::context_for(const Plan& plan) {
  // Idle buffers up to this much spare the next render its page faults.
  constexpr std::uint64_t kept_bytes = 256 << 20;
  host_pool_.set_limit(std::min(options_.memory, std::max(plan.memory_limit.host, kept_bytes)) + options_.cache);

  ClDevice* device = std::ranges::any_of(plan.stages, &Stage::on_device) ? device_if_open() : nullptr;
  // Transfers have queues of their own, and would overtake what the application has put in this one.
  if (device != nullptr && shares_queue_) device->finish();
  const bool is_gpu = device != nullptr && device->info().kind == "gpu";
  const bool tuned = options_.kernels == Kernels::by_device ? is_gpu : options_.kernels == Kernels::tuned;
  return {host_pool_, device, options_.cache > 0 ? &cache_ : nullptr, tuned, options_.simd, options_.threads};
}

CacheLookup Resources::cache_lookup() {
  if (options_.cache == 0) return {};
  return [this](const StageOutput& output, bool on_device, const Region& region, std::uint64_t change) {
    return cache_.find(output.key, on_device, region, change);
  };
}

void Resources::release_device_memory() {
  cache_.clear(true);
  if (ClDevice* open = device_if_open()) {
    open->pool().set_limit(0);
    open->pool().set_limit(device_budget());
  }
}

Tile Resources::allocate_result(const Region& region, const Format& format, bool on_device) {
  return on_device ? device().allocate(region, format) : host_tile(result_pool_, region, format);
}

Pool::Allocate Resources::counted_allocation() {
  return [this](std::size_t bytes) {
    allocated_host_bytes_ += bytes;
    return allocate_host(bytes);
  };
}

std::uint64_t Resources::allocated_bytes() {
  const ClDevice* open = device_if_open();
  return allocated_host_bytes_ + (open != nullptr ? open->allocated_bytes() : 0);
}

}  // namespace kiln
