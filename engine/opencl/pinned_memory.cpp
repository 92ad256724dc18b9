#include "engine/opencl/pinned_memory.hpp"

#include <map>
#include <mutex>

namespace kiln {

/// What the allocations share with their allocator.
struct PinnedMemory::State {
  cl::Context context;
  cl::CommandQueue queue;
  std::mutex mutex;
  /// The start of each allocation, by its end.
  std::map<std::uintptr_t, std::uintptr_t> starts;
};

/// One allocation. OpenCL has no call that pins memory. Drivers pin a buffer that they allocate on the host, so this
/// keeps one mapped.
class PinnedMemory::Mapping {
public:
  Mapping(std::shared_ptr<State> state, std::size_t bytes)
      : state_(std::move(state)),
        buffer_(state_->context, CL_MEM_ALLOC_HOST_PTR, bytes),
        memory_(state_->queue.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes)),
        end_(reinterpret_cast<std::uintptr_t>(memory_) + bytes) {
    const std::scoped_lock lock{state_->mutex};
    state_->starts.emplace(end_, end_ - bytes);
  }

  ~Mapping() {
    const std::scoped_lock lock{state_->mutex};
    state_->starts.erase(end_);
    // The C calls do not throw.
    clEnqueueUnmapMemObject(state_->queue(), buffer_(), memory_, 0, nullptr, nullptr);
    clFinish(state_->queue());
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  void* memory() const { return memory_; }

private:
  std::shared_ptr<State> state_;
  cl::Buffer buffer_;
  void* memory_;
  std::uintptr_t end_;
};

PinnedMemory::PinnedMemory(const cl::Context& context, const cl::Device& device) : state_(std::make_shared<State>()) {
  state_->context = context;
  state_->queue = cl::CommandQueue{context, device};
}

std::shared_ptr<void> PinnedMemory::allocate(std::size_t bytes) {
  const auto mapping = std::make_shared<Mapping>(state_, bytes);
  return {mapping, mapping->memory()};
}

bool PinnedMemory::holds(const std::byte* first, std::size_t bytes) const {
  const auto start = reinterpret_cast<std::uintptr_t>(first);
  const std::scoped_lock lock{state_->mutex};
  const auto found = state_->starts.lower_bound(start + bytes);
  return found != state_->starts.end() && found->second <= start;
}

}  // namespace kiln
