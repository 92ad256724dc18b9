#include "engine/opencl/transfer_queue.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kiln {
namespace {

/// A chunk of this size takes 160 us on PCIe 5, so the fixed cost of a transfer, about 15 us, is small beside it.
constexpr std::int64_t chunk_bytes = 8 << 20;

Grid chunks_of(const Region& region, std::size_t pixel_bytes) {
  const std::int64_t pixels = chunk_bytes / static_cast<std::int64_t>(pixel_bytes);
  return {region,
          {pixels, std::max<std::int64_t>(pixels / region.width, 1),
           std::max<std::int64_t>(pixels / (region.width * region.height), 1)}};
}

}  // namespace

BufferBox::BufferBox(const Tile& tile, const Region& box)
    : buffer(static_cast<cl_mem>(tile.memory.get()), true),
      row_pitch(tile.pixels.row_stride),
      slice_pitch(tile.pixels.slice_stride) {
  const Region& held = tile.pixels.region;
  const std::size_t pixel = tile.pixels.format.pixel_bytes();
  const auto in_bytes = [&](std::size_t x, std::size_t y, std::size_t z) { return std::array{x * pixel, y, z}; };
  origin = in_bytes(box.x - held.x, box.y - held.y, box.z - held.z);
  size = in_bytes(box.width, box.height, box.depth);
  const bool is_one_row = box.height == 1 && box.depth == 1;
  if (is_one_row || (box.width == held.width && (box.depth == 1 || box.height == held.height))) {
    offset = origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
  }
}

TransferQueue::TransferQueue(const cl::Context& context, const cl::Device& device, PinnedMemory& pinned)
    : pinned_(pinned), queue_(context, device) {}

template <class Transfers>
void TransferQueue::occupy(const Transfers& transfers) {
  const std::scoped_lock lock{mutex_};
  try {
    transfers();
  } catch (...) {
    clFinish(queue_());  // The C call does not throw, so the first failure is the one that is reported.
    for (Staging& staging : staging_) staging.transfer.reset();
    throw;
  }
}

void TransferQueue::upload(const ConstPixels& from, const Tile& to) {
  occupy([&] {
    if (!is_packed_and_pinned(from)) return send_in_chunks(from, to);
    write({to, from.region}, from.data).wait();
  });
}

void TransferQueue::download(const Tile& from, const Pixels& to) {
  occupy([&] {
    if (!is_packed_and_pinned(to)) return fetch_in_chunks(from, to);
    read({from, to.region}, to.data).wait();
  });
}

void TransferQueue::send_in_chunks(const ConstPixels& from, const Tile& to) {
  const Grid chunks = chunks_of(from.region, from.format.pixel_bytes());
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    const Region chunk = chunks.tile(i);
    const BufferBox box{to, chunk};
    Staging& staging = staging_for(i, box.bytes());
    copy_pixels(from.part(chunk), Pixels::packed(staging.memory.get(), chunk, from.format));
    staging.transfer = write(box, staging.memory.get());
  }
  for (Staging& staging : staging_) staging.wait();
}

void TransferQueue::fetch_in_chunks(const Tile& from, const Pixels& to) {
  const Grid chunks = chunks_of(to.region, to.format.pixel_bytes());
  const auto request = [&](std::size_t i) {
    const BufferBox box{from, chunks.tile(i)};
    Staging& staging = staging_for(i, box.bytes());
    staging.transfer = read(box, staging.memory.get());
  };
  request(0);
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (i + 1 < chunks.size()) request(i + 1);
    Staging& staging = staging_.at(i % staging_.size());
    staging.wait();
    const Region chunk = chunks.tile(i);
    copy_pixels(ConstPixels::packed(staging.memory.get(), chunk, to.format), to.part(chunk));
  }
}

bool TransferQueue::is_packed_and_pinned(const ConstPixels& pixels) const {
  return !pixels.region.empty() && is_packed(pixels) &&
         pinned_.holds(pixels.data, pixels.region.pixels() * pixels.format.pixel_bytes());
}

cl::Event TransferQueue::write(const BufferBox& box, const std::byte* packed) {
  cl::Event done;
  if (box.offset) {
    queue_.enqueueWriteBuffer(box.buffer, CL_FALSE, *box.offset, box.bytes(), packed, nullptr, &done);
  } else {
    queue_.enqueueWriteBufferRect(box.buffer, CL_FALSE, box.origin, {}, box.size, box.row_pitch, box.slice_pitch, 0, 0,
                                  packed, nullptr, &done);
  }
  queue_.flush();
  return done;
}

cl::Event TransferQueue::read(const BufferBox& box, std::byte* packed) {
  cl::Event done;
  if (box.offset) {
    queue_.enqueueReadBuffer(box.buffer, CL_FALSE, *box.offset, box.bytes(), packed, nullptr, &done);
  } else {
    queue_.enqueueReadBufferRect(box.buffer, CL_FALSE, box.origin, {}, box.size, box.row_pitch, box.slice_pitch, 0, 0,
                                 packed, nullptr, &done);
  }
  queue_.flush();
  return done;
}

void TransferQueue::Staging::wait() {
  if (const std::optional<cl::Event> pending = std::exchange(transfer, std::nullopt)) pending->wait();
}

TransferQueue::Staging& TransferQueue::staging_for(std::size_t chunk, std::size_t bytes) {
  Staging& staging = staging_.at(chunk % staging_.size());
  staging.wait();
  if (staging.size < bytes) {
    const std::size_t size = std::bit_ceil(bytes);
    staging.memory = std::static_pointer_cast<std::byte>(pinned_.allocate(size));
    staging.size = size;
  }
  return staging;
}

}  // namespace kiln
