#pragma once

#include <kiln/engine/export.hpp>
#include <kiln/engine/region.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace kiln::io {

/// A piece of a file that can be encoded on its own, such as a strip, a tile or a run of bytes.
struct Chunk {
  /// If it holds pixels: the level of the image that they belong to, and their box in one slice.
  std::size_t level = 0;
  Region region{};
  /// The bytes before and after encoding.
  std::vector<std::byte> plain{}, encoded{};
  /// For a format that adds up the checksums of its chunks.
  std::uint32_t checksum = 0;
};

/// Encodes chunks on the engine's idle threads, and stores them in the order in which they came, while its owner goes
/// on to fill the next. It holds about two chunks for each thread that helps. With one thread, it does all within
/// `push`.
///
/// The steps may run until `finish` returns or, if anything throws, until the queue is destroyed. So a class declares
/// its queue after the members that the steps use. Calls of the member functions must not overlap.
class KILN_API ChunkQueue {
public:
  using Step = std::function<void(Chunk& chunk)>;

  /// Each thread calls a copy of `encode`, which may therefore keep buffers from one chunk to the next. Calls of
  /// `store` never overlap. If `encode` is empty, chunks are only stored.
  ChunkQueue(Step encode, Step store);
  /// Abandons the chunks that are not yet stored.
  ~ChunkQueue();
  ChunkQueue(const ChunkQueue&) = delete;
  ChunkQueue& operator=(const ChunkQueue&) = delete;

  /// A chunk with no bytes. It has the memory of one that was stored, if there is any.
  Chunk empty_chunk();

  /// Adds a chunk. If the queue is full, this thread helps with the work until there is room.
  /// Once a step has thrown, this and `wait` throw the same, and nothing more is stored.
  void push(Chunk chunk);

  /// Returns when every chunk has been stored.
  void wait();

  /// Waits, and frees the buffers.
  void finish();

private:
  class State;
  /// The threads that were asked to help share it, because they may come after the queue is gone.
  std::shared_ptr<State> state_;
};

}  // namespace kiln::io
