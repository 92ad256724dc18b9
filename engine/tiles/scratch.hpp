#pragma once

#include <cstddef>
#include <forward_list>
#include <memory>

namespace kiln {

class Pool;

/// Working memory for one piece of work. Each thread keeps its blocks for reuse, because touching fresh pages costs
/// more than most ops. The blocks go back to the thread when the Scratch is destroyed.
class Scratch {
public:
  Scratch() = default;
  /// Blocks that are too large for a thread to keep then come from this pool, and return to it, unless it is null.
  explicit Scratch(Pool* large_blocks) : large_blocks_(large_blocks) {}
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Uninitialised, and aligned to 64 bytes.
  std::byte* bytes(std::size_t count);
  float* floats(std::size_t count) { return reinterpret_cast<float*>(bytes(count * sizeof(float))); }

  /// One allocation, and its size in bytes.
  struct Block {
    std::shared_ptr<void> memory;
    std::size_t size = 0;
  };

private:
  /// The latest comes first. It is a list so that the destructor can return the blocks without allocating, which could
  /// throw.
  std::forward_list<Block> taken_;
  Pool* large_blocks_ = nullptr;
};

}  // namespace kiln
