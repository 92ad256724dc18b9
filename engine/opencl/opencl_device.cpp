#include "engine/opencl/api.hpp"
#include "engine/opencl/pending_events.hpp"
#include "engine/opencl/program_cache.hpp"
#include "engine/opencl/transfer_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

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

/// A Device that calls an OpenCL driver. It has one queue for kernels and copies, and one for each direction of
/// transfer.
class OpenClDevice final : public Device {
public:
  OpenClDevice(const FoundDevice& found, const cl::CommandQueue& kernel_queue)
      : info_(found.info),
        device_(found.device),
        context_(kernel_queue.getInfo<CL_QUEUE_CONTEXT>()),
        queue_(kernel_queue),
        item_limits_(device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()),
        most_group_items_(device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
        most_argument_bytes_(device_.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>()),
        programs_(context_, found),
        pinned_(context_, device_),
        uploads_(context_, device_, pinned_),
        downloads_(context_, device_, pinned_),
        pool_([this](std::size_t bytes) { return new_buffer(bytes); }) {}

  const DeviceInfo& info() const override { return info_; }
  _cl_command_queue* queue() const override { return queue_(); }
  Pool& pool() override { return pool_; }
  Tile allocate(const Region& region, const Format& format) override;
  std::uint64_t allocated_bytes() const override { return allocated_bytes_; }
  void require_usable(const Tile& tile, bool written) const override;
  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override {
    return checked([&] { return pinned_.allocate(bytes); });
  }
  void upload(const ConstPixels& from, const Tile& to) override;
  void download(const Tile& from, const Pixels& to) override;
  std::shared_ptr<void> upload_bytes(std::span<const std::byte> bytes, bool kept_until_finish) override;
  void build(const std::string& source) override {
    checked([&] { programs_.prepare(source); });
  }
  std::size_t most_argument_bytes() const override { return most_argument_bytes_; }
  bool can_run(const std::string& source, const ClLaunch& launch) override;
  void launch(const std::string& source, const ClLaunch& launch,
              std::initializer_list<std::span<const ClArgument>> arguments) override;
  void copy(const Tile& from, const Region& source, const Tile& to, const Region& place) override;
  void finish() override;
  std::shared_ptr<void> run_ahead() override;

private:
  std::shared_ptr<void> new_buffer(std::size_t bytes) {
    allocated_bytes_ += bytes;
    return checked([&] { return as_memory({context_, CL_MEM_READ_WRITE, bytes}); });
  }

  bool group_fits(const Extent& group, std::size_t most_items) const {
    return group[0] * group[1] * group[2] <= static_cast<std::int64_t>(most_items) &&
           std::equal(group.begin(), group.end(), item_limits_.begin(),
                      [](std::size_t size, std::size_t limit) { return size <= limit; });
  }

  /// The work-group for a kernel that names none. It never depends on the job, because some drivers build a kernel
  /// again for each size of group.
  Extent default_group(const cl::Kernel& kernel) const {
    constexpr Extent preferred{64, 4, 1};  // It is wide enough that a GPU coalesces the reads of a row.
    const std::size_t most_items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
    Extent group = preferred;
    while (group[0] > 1 && !group_fits(group, most_items)) group.at(group[1] > 1 ? 1 : 0) /= 2;
    return group;
  }

  DeviceInfo info_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::vector<std::size_t> item_limits_;
  std::size_t most_group_items_, most_argument_bytes_;
  ProgramCache programs_;
  PendingEvents pending_events_;
  PinnedMemory pinned_;
  TransferQueue uploads_, downloads_;
  std::atomic<std::uint64_t> allocated_bytes_ = 0;
  Pool pool_;
  /// How many callers hold a result of `run_ahead`.
  std::atomic<int> running_ahead_ = 0;
};

void OpenClDevice::require_usable(const Tile& tile, bool written) const {
  checked([&] {
    const cl::Buffer buffer{static_cast<cl_mem>(tile.memory.get()), true};
    if (buffer.getInfo<CL_MEM_CONTEXT>()() != context_()) {
      throw Error("its buffer belongs to another OpenCL context; give the engine an `opencl_queue` of that context");
    }
    if ((buffer.getInfo<CL_MEM_FLAGS>() & (written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) != 0) {
      throw Error(written ? "its destination is a read-only buffer" : "its buffer is write-only");
    }
    // Kernels load and store a pixel as one vector, which must be aligned. A driver may use the application's host
    // memory in place, so that must be aligned too.
    const Format& format = tile.pixels.format;
    const std::size_t alignment = format.channels() == 3 ? size_of(format.type) : format.pixel_bytes();
    if (reinterpret_cast<std::uintptr_t>(buffer.getInfo<CL_MEM_HOST_PTR>()) % alignment != 0) {
      throw Error(fmt::format("the host memory of its buffer must be aligned to {} bytes", alignment));
    }
  });
}

Tile OpenClDevice::allocate(const Region& region, const Format& format) {
  if (region.pixels() > most_device_tile_pixels)
    throw DeviceFailure("an image on the device can have 2^32 pixels at most");
  const std::size_t bytes = std::max<std::size_t>(region.pixels(), 1) * format.pixel_bytes();
  Tile tile{Pixels::packed(nullptr, region, format), pool_.take(bytes)};
  if (poisons_buffers()) {
    checked([&] {
      queue_.enqueueFillBuffer(cl::Buffer{static_cast<cl_mem>(tile.memory.get()), true}, poison_byte, 0, bytes);
      queue_.finish();
    });
  }
  return tile;
}

void OpenClDevice::upload(const ConstPixels& from, const Tile& to) {
  if (running_ahead_ > 0) finish();
  checked([&] { uploads_.upload(from, to); });
}

void OpenClDevice::download(const Tile& from, const Pixels& to) {
  if (running_ahead_ > 0) finish();
  checked([&] { downloads_.download(from, to); });
}

std::shared_ptr<void> OpenClDevice::upload_bytes(std::span<const std::byte> bytes, bool kept_until_finish) {
  std::shared_ptr<void> memory = pool_.take(std::max<std::size_t>(bytes.size(), 1));
  if (bytes.empty()) return memory;
  checked([&] {
    const cl::Buffer buffer{static_cast<cl_mem>(memory.get()), true};
    cl::Event done;
    queue_.enqueueWriteBuffer(buffer, kept_until_finish ? CL_FALSE : CL_TRUE, 0, bytes.size(), bytes.data(), nullptr,
                              &done);
    pending_events_.watch(std::move(done));
  });
  return memory;
}

bool OpenClDevice::can_run(const std::string& source, const ClLaunch& launch) {
  // A driver may refuse to build a kernel that requires too large a group.
  if (!group_fits(launch.group, most_group_items_)) return false;
  return checked([&] {
    const auto [lock, kernel] = programs_.kernel(source, launch.kernel);
    // The kernel's figure for local memory includes what the driver adds for itself.
    return kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_) <= info_.local_memory &&
           group_fits(launch.group, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_));
  });
}

void OpenClDevice::copy(const Tile& from, const Region& source, const Tile& to, const Region& place) {
  checked([&] {
    const BufferBox in{from, source}, out{to, place};
    cl::Event done;
    if (in.offset && out.offset) {
      queue_.enqueueCopyBuffer(in.buffer, out.buffer, *in.offset, *out.offset, in.bytes(), nullptr, &done);
    } else {
      queue_.enqueueCopyBufferRect(in.buffer, out.buffer, in.origin, out.origin, in.size, in.row_pitch, in.slice_pitch,
                                   out.row_pitch, out.slice_pitch, nullptr, &done);
    }
    pending_events_.watch(std::move(done));
  });
}

void OpenClDevice::launch(const std::string& source, const ClLaunch& launch,
                          std::initializer_list<std::span<const ClArgument>> arguments) {
  checked([&] {
    const auto [lock, kernel] = programs_.kernel(source, launch.kernel);
    cl_uint index = 0;
    for (const auto some : arguments) {
      for (const ClArgument& argument : some) kernel.setArg(index++, argument.bytes().size(), argument.bytes().data());
    }
    const Extent group = launch.group[0] > 0 ? launch.group : default_group(kernel);
    const auto items = [&](std::size_t axis) {
      return divide_up(launch.items.at(axis), group.at(axis)) * group.at(axis);
    };
    cl::Event done;
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(items(0), items(1), items(2)),
                                cl::NDRange(group[0], group[1], group[2]), nullptr, &done);
    pending_events_.watch(std::move(done));
  });
}

void OpenClDevice::finish() {
  checked([&] { queue_.finish(); });
  pending_events_.require_success();
}

std::shared_ptr<void> OpenClDevice::run_ahead() {
  ++running_ahead_;
  return {this, [](OpenClDevice* device) { --device->running_ahead_; }};
}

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

std::unique_ptr<Device> open_opencl_device(std::optional<int> index) {
  return checked([&] {
    const FoundDevice found = choose_device(index);
    return std::make_unique<OpenClDevice>(found, cl::CommandQueue{cl::Context{found.device}, found.device});
  });
}

std::unique_ptr<Device> adopt_opencl_queue(_cl_command_queue* queue) {
  return checked([&] {
    const cl::CommandQueue retained{queue, true};
    return std::make_unique<OpenClDevice>(device_of(retained), retained);
  });
}

}  // namespace kiln
