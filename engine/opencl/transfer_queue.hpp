#pragma once

#include "engine/opencl/api.hpp"

#include <array>
#include <mutex>

namespace kiln {

/// The arguments of OpenCL's rectangular copies, for a box within a tile on the device.
struct BufferBox {
  BufferBox(const Tile& tile, const Region& box);

  cl::Buffer buffer;
  std::array<std::size_t, 3> origin, size;
  std::size_t row_pitch, slice_pitch;
  /// The box's offset in the buffer, if its bytes are contiguous.
  std::optional<std::size_t> offset;

  std::size_t bytes() const { return size[0] * size[1] * size[2]; }
};

/// An OpenCL queue and two staging buffers, for copying pixels in one direction between the host and the device. Each
/// direction has its own, so that uploads, downloads and kernels overlap.
///
/// Pinned memory crosses the bus several times faster than any other, but is slow to allocate. So pixels pass through
/// two small pinned buffers, one being copied by the host while the other is on the bus.
class TransferQueue {
public:
  TransferQueue(const cl::Context& context, const cl::Device& device);
  ~TransferQueue();
  TransferQueue(const TransferQueue&) = delete;
  TransferQueue& operator=(const TransferQueue&) = delete;

  void upload(const ConstPixels& from, const Tile& to);
  void download(const Tile& from, const Pixels& to);

private:
  /// A pinned buffer, its mapping on the host, and the transfer that is using it, if any.
  struct Staging {
    cl::Buffer buffer;
    std::byte* memory = nullptr;
    std::size_t size = 0;
    std::optional<cl::Event> transfer;

    void wait();
  };

  /// Runs some transfers under the lock. If they fail, it waits until none is in flight, because their tile may be
  /// given to other work at once.
  template <class Transfers>
  void occupy(const Transfers& transfers);
  void send(const ConstPixels& from, const Tile& to);
  void fetch(const Tile& from, const Pixels& to);

  /// The staging buffer for a chunk. It waits until the buffer is idle, and enlarges it if need be.
  Staging& staging_for(std::size_t chunk, std::size_t bytes);
  void unmap(Staging& staging);

  std::mutex mutex_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::array<Staging, 2> staging_;
};

}  // namespace kiln
