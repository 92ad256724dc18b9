#pragma once

#include "engine/tiles/pool.hpp"
#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/cl_job.hpp>
#include <kiln/engine/devices.hpp>
#include <kiln/engine/error.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>

// NOLINTBEGIN(bugprone-reserved-identifier): what OpenCL's handles point to
struct _cl_command_queue;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

namespace kiln {

/// The error for a device that does not exist, or that could not allocate, build or run something.
class DeviceFailure : public Error {
public:
  using Error::Error;
};

/// What the executor needs of an open device: it allocates, copies, builds and launches kernels, and waits for them.
/// It may be used from many threads. Any function that calls the driver may throw DeviceFailure.
class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// The queue of the kernels, which an application may share.
  virtual _cl_command_queue* queue() const = 0;

  // Memory.

  /// The pool that all of the device's buffers come from.
  virtual Pool& pool() = 0;
  /// Takes a tile of packed, uninitialised pixels from the pool.
  virtual Tile allocate(const Region& region, const Format& format) = 0;
  /// The sum of all that the pool has ever asked the driver for.
  virtual std::uint64_t allocated_bytes() const = 0;
  /// Throws Error unless this device's kernels may read a tile that came from the caller, or write it if `written`.
  virtual void require_usable(const Tile& tile, bool written) const = 0;
  /// Allocates pinned memory on the host, which uploads and downloads reach without a copy. It may outlive the device.
  virtual std::shared_ptr<void> allocate_pinned(std::size_t bytes) = 0;

  // Copies between the host and the device.

  /// These two copy the region that the host's view covers, and return when the pixels have arrived.
  virtual void upload(const ConstPixels& from, const Tile& to) = 0;
  virtual void download(const Tile& from, const Pixels& to) = 0;
  /// Copies bytes into a buffer from the pool. If the caller keeps them unchanged until `finish`, it says so with
  /// `kept_until_finish`, and the call then does not wait for the copy.
  virtual std::shared_ptr<void> upload_bytes(std::span<const std::byte> bytes, bool kept_until_finish) = 0;

  // Kernels. A program is built when it is first used.

  /// Builds a program before its first use. Other programs may be built and launched meanwhile.
  virtual void build(const std::string& source) = 0;
  /// The most bytes that the arguments of one kernel may take together.
  virtual std::size_t most_argument_bytes() const = 0;
  /// Whether a kernel's work-group and local memory are within the device's limits. It may be built to find out.
  virtual bool can_run(const std::string& source, const ClLaunch& launch) = 0;

  // Queued work, which runs in order. Its buffers must be kept until `finish`, except under `run_ahead`.

  /// `source` is the whole program; `launch.source` is ignored.
  virtual void launch(const std::string& source, const ClLaunch& launch,
                      std::initializer_list<std::span<const ClArgument>> arguments) = 0;
  /// Copies the box `source` of one tile to the box `place` of another.
  virtual void copy(const Tile& from, const Region& source, const Tile& to, const Region& place) = 0;
  /// Waits for the queued work. Once a command has failed while running, this throws on every call: the device is lost.
  virtual void finish() = 0;

  /// While the caller holds the result, buffers may go back to the pool although queued work still uses them. That is
  /// safe because later work is queued behind it, and uploads and downloads wait for it. Call `finish` before releasing
  /// the result.
  virtual std::shared_ptr<void> run_ahead() = 0;
};

/// False for a driver that runs on the CPU.
inline bool is_accelerator(const Device& device) { return device.info().kind != "cpu"; }

/// Opens the OpenCL device with this index, or else the best one.
std::unique_ptr<Device> open_opencl_device(std::optional<int> index);

/// Opens the device of an application's queue. It works in that queue's context, and puts its kernels in that queue.
std::unique_ptr<Device> adopt_opencl_queue(_cl_command_queue* queue);

/// Retains an application's buffer for use as a tile's memory. Throws Error unless it has at least this many bytes.
std::shared_ptr<void> retain_buffer(_cl_mem* buffer, std::size_t bytes);

}  // namespace kiln
