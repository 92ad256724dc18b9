#include "tests/graph/simulated_gpu.hpp"

#include "tests/support/wrapped_device.hpp"

#include <condition_variable>
#include <optional>

namespace kiln::test {

/// What a SimulatedGpu shares with the devices and engines that were made from it.
struct SimulatedGpu::State {
  /// Counts an operation, and throws if it is to fail.
  void attempt(GpuOperation operation) {
    const std::scoped_lock lock{mutex};
    if (operation != GpuOperation::build) ++counts.operations;
    if (operation == GpuOperation::launch) advance_clock(specification.launch_seconds);
    if (is_lost) refuse("the simulated GPU is gone");
    if (operation != failing || failures_left == 0 || successes_left-- > 0) return;
    --failures_left;
    is_lost = failure_is_loss;
    refuse(is_lost ? "the simulated GPU is gone" : "the simulated GPU failed");
  }

  [[noreturn]] void refuse(const char* message) {
    ++counts.failures;
    throw DeviceFailure(message);
  }

  void advance_clock(double seconds) {
    clock += std::chrono::duration_cast<TimePoint::duration>(std::chrono::duration<double>{seconds});
  }

  void wait_while(const bool& is_stalled) {
    std::unique_lock lock{mutex};
    resumed.wait(lock, [&] { return !is_stalled; });
  }

  GpuSpecification specification;
  std::mutex mutex;
  std::condition_variable resumed;
  bool opening_is_stalled = false, building_is_stalled = false;
  TimePoint clock;
  GpuCounts counts;
  std::uint64_t used_bytes = 0;

  GpuOperation failing = GpuOperation::launch;
  int successes_left = 0, failures_left = 0;
  bool failure_is_loss = false, is_lost = false;

  // These stand for the cache folder.
  std::optional<Calibration> measured;
  std::set<std::pair<KernelNote, std::uint64_t>> kernel_notes;
};

/// Passes every call on to a real device, unless the simulation says that it fails.
class SimulatedGpu::SimulatedDevice final : public WrappedDevice {
public:
  explicit SimulatedDevice(std::shared_ptr<State> state)
      : WrappedDevice(open_opencl_device(std::nullopt)), state_(std::move(state)), info_(WrappedDevice::info()) {
    info_.name = "Simulated GPU";
    info_.kind = "gpu";
    info_.memory = state_->specification.memory;
    info_.max_allocation = state_->specification.max_allocation;
  }

  const DeviceInfo& info() const override { return info_; }

  Tile allocate(const Region& region, const Format& format) override {
    state_->attempt(GpuOperation::allocate);
    Tile tile = WrappedDevice::allocate(region, format);
    const std::uint64_t bytes = tile.bytes();
    {
      const std::scoped_lock lock{state_->mutex};
      if (bytes > info_.max_allocation || state_->used_bytes + bytes > info_.memory) {
        state_->refuse("the simulated GPU is out of memory");
      }
      state_->used_bytes += bytes;
    }
    const auto release = [state = state_, real_memory = tile.memory, bytes](void* /*buffer*/) {
      const std::scoped_lock lock{state->mutex};
      state->used_bytes -= bytes;
    };
    tile.memory = {tile.memory.get(), release};
    return tile;
  }

  void upload(const ConstPixels& from, const Tile& to) override {
    state_->attempt(GpuOperation::upload);
    WrappedDevice::upload(from, to);
  }

  void download(const Tile& from, const Pixels& to) override {
    state_->attempt(GpuOperation::download);
    WrappedDevice::download(from, to);
  }

  void build(const std::string& source) override {
    state_->wait_while(state_->building_is_stalled);
    build_once(source, &GpuCounts::builds_ahead);
    WrappedDevice::build(source);
  }

  bool can_run(const std::string& source, const ClLaunch& launch) override {
    build_once(source, &GpuCounts::builds_on_use);
    return WrappedDevice::can_run(source, launch);
  }

  void launch(const std::string& source, const ClLaunch& launch,
              std::initializer_list<std::span<const ClArgument>> arguments) override {
    build_once(source, &GpuCounts::builds_on_use);
    state_->attempt(GpuOperation::launch);
    WrappedDevice::launch(source, launch, arguments);
  }

  void finish() override {
    WrappedDevice::finish();
    const std::scoped_lock lock{state_->mutex};
    if (state_->is_lost) throw DeviceFailure("the simulated GPU is gone");
  }

private:
  void build_once(const std::string& source, int GpuCounts::*count) {
    const std::scoped_lock lock{sources_mutex_};
    if (built_sources_.contains(source)) return;
    state_->attempt(GpuOperation::build);
    built_sources_.insert(source);
    const std::scoped_lock counting{state_->mutex};
    ++(state_->counts.*count);
  }

  std::shared_ptr<State> state_;
  DeviceInfo info_;
  std::mutex sources_mutex_;
  std::set<std::string> built_sources_;
};

/// Gives an engine the simulated device and its speeds.
class SimulatedGpu::SimulatedHardware final : public Hardware {
public:
  explicit SimulatedHardware(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::unique_ptr<Device> open_device() override {
    state_->wait_while(state_->opening_is_stalled);
    const std::scoped_lock lock{state_->mutex};
    ++state_->counts.openings;
    if (!state_->specification.is_present) state_->refuse("there is no simulated GPU");
    return std::make_unique<SimulatedDevice>(state_);
  }

  Calibration known_speeds() override {
    // Like the real guess, this one expects a GPU to be worth having.
    constexpr double guessed_speed = 100;
    const std::scoped_lock lock{state_->mutex};
    return state_->measured.value_or(speeds(guessed_speed));
  }

  void measure_cpu(Calibration& calibration) override { calibration.cpu_expiry = TimePoint::max(); }

  void measure_device(Device& /*device*/, Calibration& calibration) override {
    const std::scoped_lock lock{state_->mutex};
    calibration.device = speeds(state_->specification.speed).device;
    calibration.device_expiry = state_->clock + std::chrono::minutes{1};
    ++state_->counts.measurements;
    state_->measured = calibration;
  }

  /// A render reads the clock once before it runs and once after, so each reading adds the time of one.
  TimePoint now() override {
    const std::scoped_lock lock{state_->mutex};
    state_->advance_clock(state_->specification.render_seconds);
    return state_->clock;
  }

  bool has_note(KernelNote note, std::uint64_t kernels) override {
    const std::scoped_lock lock{state_->mutex};
    return state_->kernel_notes.contains({note, kernels});
  }

  void leave_note(KernelNote note, std::uint64_t kernels) override {
    const std::scoped_lock lock{state_->mutex};
    state_->kernel_notes.emplace(note, kernels);
  }

private:
  Calibration speeds(double gpu_speed) const {
    // The CPU moves bytes quickly but computes slowly, so arithmetic decides where a job runs.
    constexpr Rates cpu{.bytes = 1e9, .operations = 1e6};
    return {.cpu = cpu,
            .device = {.rates = {cpu.bytes * gpu_speed, cpu.operations * gpu_speed},
                       .bus_bytes = cpu.bytes * gpu_speed,
                       .launch_seconds = 1e-5,
                       .opening_seconds = state_->specification.startup_seconds,
                       .build_seconds = state_->specification.startup_seconds}};
  }

  std::shared_ptr<State> state_;
};

SimulatedGpu::SimulatedGpu(const GpuSpecification& specification) : state_(std::make_shared<State>()) {
  state_->specification = specification;
}

Engine SimulatedGpu::engine(EngineOptions options) const {
  // Nothing may depend on the real machine's cores or memory.
  if (options.threads == 0) options.threads = 1;
  if (options.memory == 0) options.memory = 1 << 30;
  // The real driver may be one for the CPU, which the tuned kernels do not suit.
  options.kernels = Kernels::plain;
  return EngineAccess::engine(std::move(options), std::make_shared<SimulatedHardware>(state_));
}

void SimulatedGpu::fail(GpuOperation operation, int successes, int failures) {
  const std::scoped_lock lock{state_->mutex};
  state_->failing = operation;
  state_->successes_left = successes;
  state_->failures_left = failures;
  state_->failure_is_loss = false;
}

void SimulatedGpu::lose_at(GpuOperation operation, int successes) {
  fail(operation, successes, 1);
  const std::scoped_lock lock{state_->mutex};
  state_->failure_is_loss = true;
}

void SimulatedGpu::stop_failing() {
  const std::scoped_lock lock{state_->mutex};
  state_->failures_left = 0;
}

void SimulatedGpu::stall_opening() {
  const std::scoped_lock lock{state_->mutex};
  state_->opening_is_stalled = true;
}

void SimulatedGpu::stall_building() {
  const std::scoped_lock lock{state_->mutex};
  state_->building_is_stalled = true;
}

void SimulatedGpu::resume() {
  const std::scoped_lock lock{state_->mutex};
  state_->opening_is_stalled = state_->building_is_stalled = false;
  state_->resumed.notify_all();
}

void SimulatedGpu::set_speed(double speed) {
  const std::scoped_lock lock{state_->mutex};
  state_->specification.speed = speed;
}

void SimulatedGpu::advance_clock(std::chrono::seconds time) {
  const std::scoped_lock lock{state_->mutex};
  state_->clock += time;
}

GpuCounts SimulatedGpu::counts() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->counts;
}

}  // namespace kiln::test
