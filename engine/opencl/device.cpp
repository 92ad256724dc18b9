#include "engine/opencl/api.hpp"
#include "engine/opencl/injected_failure.hpp"
#include "engine/opencl/launch_log.hpp"
#include "engine/opencl/pending_events.hpp"
#include "engine/opencl/program_cache.hpp"
#include "engine/opencl/transfer_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace kiln {
namespace {

FoundDevice choose_device(std::optional<int> index) {
  const std::vector<FoundDevice> devices = find_devices();
  if (devices.empty())
    throw DeviceFailure("there is no OpenCL device: install your GPU's OpenCL driver, or use the CPU");
  for (const FoundDevice& found : devices) {
    if (index ? found.info.index != *index : !found.info.passed_over.empty()) continue;
    if (found.info.usable) return found;
    throw DeviceFailure(fmt::format("opencl:{} cannot be used: {}", found.info.index, found.info.passed_over));
  }
  if (!index) throw DeviceFailure("no OpenCL device can be used: `kiln devices` says why");
  throw DeviceFailure(fmt::format("there is no device opencl:{}: the last is opencl:{}", *index, devices.size() - 1));
}

std::shared_ptr<void> as_memory(const cl::Buffer& buffer) { return {std::make_shared<cl::Buffer>(buffer), buffer()}; }

}  // namespace

std::shared_ptr<void> retain_buffer(_cl_mem* buffer, std::size_t bytes) {
  if (buffer == nullptr) throw Error("the OpenCL buffer is null");
  return checked([&] {
    const cl::Buffer retained{buffer, true};
    if (retained.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER) throw Error("kiln takes OpenCL buffers, not images");
    const std::size_t size = retained.getInfo<CL_MEM_SIZE>();
    if (size < bytes) throw Error(fmt::format("the OpenCL buffer has {} bytes, and its pixels need {}", size, bytes));
    return as_memory(retained);
  });
}

struct ClDevice::State {
  explicit State(const FoundDevice& found) : State(found, cl::CommandQueue{cl::Context{found.device}, found.device}) {}

  State(const FoundDevice& found, const cl::CommandQueue& kernel_queue)
      : info(found.info),
        device(found.device),
        context(kernel_queue.getInfo<CL_QUEUE_CONTEXT>()),
        queue(kernel_queue),
        item_limits(device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()),
        most_group_items(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
        most_argument_bytes(device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>()),
        programs(context, found),
        uploads(context, device),
        downloads(context, device),
        pool([this](std::size_t bytes) { return new_buffer(bytes); }) {}

  std::shared_ptr<void> new_buffer(std::size_t bytes) {
    allocated_bytes += bytes;
    return checked([&] { return as_memory({context, CL_MEM_READ_WRITE, bytes}); });
  }

  bool group_fits(const Extent& group, std::size_t most_items) const {
    return group[0] * group[1] * group[2] <= static_cast<std::int64_t>(most_items) &&
           std::equal(group.begin(), group.end(), item_limits.begin(),
                      [](std::size_t size, std::size_t limit) { return size <= limit; });
  }

  /// Wide enough for coalesced rows. It never depends on the job, because some drivers build once per group size.
  Extent default_group(const cl::Kernel& kernel) const {
    const std::size_t most_items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
    Extent group{64, 4, 1};
    while (group[0] > 1 && !group_fits(group, most_items)) group.at(group[1] > 1 ? 1 : 0) /= 2;
    return group;
  }

  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::vector<std::size_t> item_limits;
  std::size_t most_group_items, most_argument_bytes;
  /// Guards the programs, and a kernel from setting its arguments until it is queued.
  std::mutex kernels_mutex;
  ProgramCache programs;
  PendingEvents pending_events;
  TransferQueue uploads, downloads;
  std::atomic<std::uint64_t> allocated_bytes = 0;
  Pool pool;
  std::atomic<int> running_ahead = 0;
};

ClDevice::ClDevice(std::optional<int> index)
    : state_(checked([&] { return std::make_unique<State>(choose_device(index)); })) {}

ClDevice::ClDevice(_cl_command_queue* queue)
    : state_(checked([&] {
        const cl::CommandQueue retained{queue, true};
        return std::make_unique<State>(device_of(retained), retained);
      })) {}

ClDevice::~ClDevice() = default;

const DeviceInfo& ClDevice::info() const { return state_->info; }

Pool& ClDevice::pool() { return state_->pool; }

_cl_command_queue* ClDevice::queue() const { return state_->queue(); }

std::uint64_t ClDevice::allocated_bytes() const { return state_->allocated_bytes; }

void ClDevice::require_usable(const Tile& tile, bool written) const {
  checked([&] {
    const cl::Buffer buffer{static_cast<cl_mem>(tile.memory.get()), true};
    if (buffer.getInfo<CL_MEM_CONTEXT>()() != state_->context()) {
      throw Error("its buffer belongs to another OpenCL context; give the engine an `opencl_queue` of that context");
    }
    if ((buffer.getInfo<CL_MEM_FLAGS>() & (written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) != 0) {
      throw Error(written ? "its destination is a read-only buffer" : "its buffer is write-only");
    }
    // Kernels move a pixel as one vector, and a driver may work on the application's memory where it lies.
    const Format& format = tile.pixels.format;
    const std::size_t alignment = format.channels() == 3 ? size_of(format.type) : format.pixel_bytes();
    if (reinterpret_cast<std::uintptr_t>(buffer.getInfo<CL_MEM_HOST_PTR>()) % alignment != 0) {
      throw Error(fmt::format("the host memory of its buffer must be aligned to {} bytes", alignment));
    }
  });
}

std::size_t ClDevice::most_argument_bytes() const { return state_->most_argument_bytes; }

Tile ClDevice::allocate(const Region& region, const Format& format) {
  InjectedFailure::check(DeviceOperation::allocate);
  if (region.pixels() > most_device_tile_pixels)
    throw DeviceFailure("an image on the device can have 2^32 pixels at most");
  const std::size_t bytes = std::max<std::size_t>(region.pixels(), 1) * format.pixel_bytes();
  Tile tile{Pixels::packed(nullptr, region, format), pool().take(bytes)};
  if (poisons_buffers()) {
    checked([&] {
      state_->queue.enqueueFillBuffer(cl::Buffer{static_cast<cl_mem>(tile.memory.get()), true}, poison_byte, 0, bytes);
      state_->queue.finish();
    });
  }
  return tile;
}

void ClDevice::upload(const ConstPixels& from, const Tile& to) {
  if (state_->running_ahead > 0) finish();
  checked([&] { state_->uploads.upload(from, to); });
}

void ClDevice::download(const Tile& from, const Pixels& to) {
  InjectedFailure::check(DeviceOperation::transfer);
  if (state_->running_ahead > 0) finish();
  checked([&] { state_->downloads.download(from, to); });
}

std::shared_ptr<void> ClDevice::buffer_of(std::span<const std::byte> bytes, bool lasting) {
  std::shared_ptr<void> memory = pool().take(std::max<std::size_t>(bytes.size(), 1));
  if (bytes.empty()) return memory;
  checked([&] {
    const cl::Buffer buffer{static_cast<cl_mem>(memory.get()), true};
    cl::Event done;
    state_->queue.enqueueWriteBuffer(buffer, lasting ? CL_FALSE : CL_TRUE, 0, bytes.size(), bytes.data(), nullptr,
                                     &done);
    state_->pending_events.watch(std::move(done));
  });
  return memory;
}

bool ClDevice::can_run(const std::string& source, const ClLaunch& launch) {
  // A driver may refuse to build a kernel that requires too large a group.
  if (!state_->group_fits(launch.group, state_->most_group_items)) return false;
  const std::scoped_lock lock{state_->kernels_mutex};
  return checked([&] {
    const cl::Kernel& kernel = state_->programs.kernel(source, launch.kernel);
    // This much local memory includes what the driver adds for itself.
    return kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(state_->device) <= info().local_memory &&
           state_->group_fits(launch.group, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(state_->device));
  });
}

void ClDevice::copy(const Tile& from, const Region& source, const Tile& to, const Region& place) {
  checked([&] {
    const BufferBox in{from, source}, out{to, place};
    cl::Event done;
    if (in.offset && out.offset) {
      state_->queue.enqueueCopyBuffer(in.buffer, out.buffer, *in.offset, *out.offset, in.bytes(), nullptr, &done);
    } else {
      state_->queue.enqueueCopyBufferRect(in.buffer, out.buffer, in.origin, out.origin, in.size, in.row_pitch,
                                          in.slice_pitch, out.row_pitch, out.slice_pitch, nullptr, &done);
    }
    state_->pending_events.watch(std::move(done));
  });
}

void ClDevice::launch(const std::string& source, const ClLaunch& launch,
                      std::initializer_list<std::span<const ClArgument>> arguments) {
  const std::scoped_lock lock{state_->kernels_mutex};
  checked([&] {
    cl::Kernel& kernel = state_->programs.kernel(source, launch.kernel);
    InjectedFailure::check(DeviceOperation::launch);
    cl_uint index = 0;
    for (const auto some : arguments) {
      for (const ClArgument& argument : some) kernel.setArg(index++, argument.bytes().size(), argument.bytes().data());
    }
    const Extent group = launch.group[0] > 0 ? launch.group : state_->default_group(kernel);
    const auto items = [&](std::size_t axis) {
      return divide_up(launch.items.at(axis), group.at(axis)) * group.at(axis);
    };
    cl::Event done;
    state_->queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items(0), items(1), items(2)),
                                       cl::NDRange(group[0], group[1], group[2]), nullptr, &done);
    state_->pending_events.watch(std::move(done));
  });
  LaunchLog::note(launch);
}

void ClDevice::finish() {
  checked([&] { state_->queue.finish(); });
  state_->pending_events.require_success();
}

std::shared_ptr<void> ClDevice::run_ahead() {
  ++state_->running_ahead;
  return {state_.get(), [](State* state) { --state->running_ahead; }};
}

}  // namespace kiln
