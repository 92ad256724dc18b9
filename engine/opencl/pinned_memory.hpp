#pragma once

#include "engine/opencl/api.hpp"

namespace kiln {

/// Allocates host memory that the device can reach directly, and recognises it again. Any other must be copied
/// into such memory to cross the bus quickly. It is slow to allocate. It may be used from many threads.
class PinnedMemory {
public:
  PinnedMemory(const cl::Context& context, const cl::Device& device);

  /// The memory may outlive this object.
  std::shared_ptr<void> allocate(std::size_t bytes);

  /// Whether these bytes all lie in one allocation that is still alive.
  bool holds(const std::byte* first, std::size_t bytes) const;

private:
  struct State;
  class Mapping;
  std::shared_ptr<State> state_;
};

}  // namespace kiln
