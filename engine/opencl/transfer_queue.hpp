#pragma once

#include "engine/opencl/pinned_memory.hpp"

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
/// Packed pixels in pinned memory cross the bus directly. Any others pass through two small pinned buffers, one being
/// copied by the host while the other is on the bus.
class TransferQueue {
public:
  TransferQueue(const cl::Context& context, const cl::Device& device, PinnedMemory& pinned);

  void upload(const ConstPixels& from, const Tile& to);
  void download(const Tile& from, const Pixels& to);

private:
  /// A pinned buffer, and the transfer that is using it, if any.
  struct Staging {
    std::shared_ptr<std::byte> memory;
    std::size_t size = 0;
    std::optional<cl::Event> transfer;

    void wait();
  };

  /// Runs some transfers under the lock. If they fail, it waits until none is in flight, because their tile may be
  /// given to other work at once.
  template <class Transfers>
  void occupy(const Transfers& transfers);
  void send_in_chunks(const ConstPixels& from, const Tile& to);
  void fetch_in_chunks(const Tile& from, const Pixels& to);
  bool is_packed_and_pinned(const ConstPixels& pixels) const;

  /// These two begin a transfer between a box and packed pixels.
  cl::Event write(const BufferBox& box, const std::byte* packed);
  cl::Event read(const BufferBox& box, std::byte* packed);

  /// The staging buffer for a chunk. It waits until the buffer is idle, and enlarges it if need be.
  Staging& staging_for(std::size_t chunk, std::size_t bytes);

  std::mutex mutex_;
  PinnedMemory& pinned_;
  cl::CommandQueue queue_;
  std::array<Staging, 2> staging_;
};

}  // namespace kiln
