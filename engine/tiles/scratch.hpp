#pragma once

#include <cstddef>
#include <forward_list>
#include <memory>

namespace kiln {

/// Working memory for one piece of work. It comes from blocks that the thread keeps, since fresh pages cost more than
/// most ops, and goes back to them at the end of the scope.
class Scratch {
public:
  Scratch() = default;
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Uninitialised, and aligned to 64 bytes.
  std::byte* bytes(std::size_t count);
  float* floats(std::size_t count) { return reinterpret_cast<float*>(bytes(count * sizeof(float))); }

  struct Block {
    std::shared_ptr<void> memory;
    std::size_t size = 0;
  };

private:
  /// The latest first. Blocks move between lists without allocating, which a destructor could not survive failing.
  std::forward_list<Block> taken_;
};

}  // namespace kiln
