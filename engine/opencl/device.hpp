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

/// There is no such device, or it could not allocate, build or run something.
class DeviceFailure : public Error {
public:
  using Error::Error;
};

/// An application's buffer, as a tile's memory. Throws Error unless it has this many bytes.
std::shared_ptr<void> retain_buffer(_cl_mem* buffer, std::size_t bytes);

/// An open OpenCL device. It may be used from many threads, and every function throws DeviceFailure.
class ClDevice {
public:
  /// Opens the device with that index, or the best one.
  explicit ClDevice(std::optional<int> index);
  /// Works in the context of an application's queue, and puts its kernels there.
  explicit ClDevice(_cl_command_queue* queue);
  ~ClDevice();
  ClDevice(const ClDevice&) = delete;
  ClDevice& operator=(const ClDevice&) = delete;

  const DeviceInfo& info() const;
  Pool& pool();
  _cl_command_queue* queue() const;
  /// All that the pool has ever asked of the driver.
  std::uint64_t allocated_bytes() const;

  /// Throws Error unless this device's kernels may read, or write, a tile that came from the caller.
  void require_usable(const Tile& tile, bool written) const;
  /// The most that all the arguments of a kernel may take.
  std::size_t most_argument_bytes() const;

  /// Packed, uninitialised pixels from the pool.
  Tile allocate(const Region& region, const Format& format);

  /// Each moves the region of the host's pixels, and returns when they have arrived.
  void upload(const ConstPixels& from, const Tile& to);
  void download(const Tile& from, const Pixels& to);

  /// A buffer from the pool, with a copy of these bytes. It need not wait for bytes that are `lasting` until `finish`.
  std::shared_ptr<void> buffer_of(std::span<const std::byte> bytes, bool lasting);

  /// Whether a kernel can run with this work-group, and in the local memory. It may be built to find out.
  bool can_run(const std::string& source, const ClLaunch& launch);

  // These are queued, and run in order. Their buffers must be kept until `finish`, but see `run_ahead`.
  void copy(const Tile& from, const Region& source, const Tile& to, const Region& place);
  /// `source` is the whole program; that of `launch` is ignored.
  void launch(const std::string& source, const ClLaunch& launch,
              std::initializer_list<std::span<const ClArgument>> arguments);

  /// Waits for them, and throws if any command has ever failed as it ran.
  void finish();

  /// For as long as the result is kept, buffers may go back to the pool while queued work still uses them. Later work
  /// is queued behind that, and transfers, which have queues of their own, wait for it. Call `finish` before letting
  /// go.
  std::shared_ptr<void> run_ahead();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
