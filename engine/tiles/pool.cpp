#include "engine/tiles/pool.hpp"

#include "engine/tiles/checked_addresses.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <utility>

namespace kiln {

std::shared_ptr<void> allocate_host(std::size_t bytes) {
  // Mapped memory goes back to the system when it is freed; the heap would keep it, and overrun the budget.
  constexpr std::size_t least_mapped = 256 << 10;
  if (bytes < least_mapped || addresses_are_checked) {
    constexpr std::align_val_t cache_line{64};
    return {::operator new(bytes, cache_line), [](void* memory) { ::operator delete(memory, cache_line); }};
  }
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc{};  // NOLINT(performance-no-int-to-ptr)
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

bool poisons_buffers() {
  static const bool poisons = std::getenv("KILN_POISON") != nullptr;
  return poisons;
}

/// The idle buffers by size, and the counts. Buffers in use share it, so that they may outlive the pool.
struct Pool::State {
  using Buffers = std::multimap<std::size_t, std::shared_ptr<void>>;

  std::mutex mutex;
  Buffers idle;
  std::size_t idle_bytes = 0, used_bytes = 0, peak = 0, limit = 0;
  std::size_t surplus = 0, most_surplus = SIZE_MAX;

  void make_room(std::size_t wanted) {
    while (!idle.empty() && idle_bytes + used_bytes + wanted > limit) {
      idle_bytes -= idle.begin()->first;
      idle.erase(idle.begin());
    }
  }
};

Pool::Pool(Allocate allocate) : state_(std::make_shared<State>()), allocate_(std::move(allocate)) {}

Pool::~Pool() { set_limit(0); }

std::shared_ptr<void> Pool::take(std::size_t bytes) {
  // A buffer takes its map node with it, so that returning it needs no allocation, which could fail.
  State::Buffers::node_type entry;
  {
    const std::scoped_lock lock{state_->mutex};
    State::Buffers& idle = state_->idle;
    const auto fit = idle.lower_bound(bytes);
    // A slightly larger buffer will do, unless its surplus would pass the limit.
    const bool has_room_to_spare = 2 * state_->used_bytes < state_->limit;
    const std::size_t surplus_left = state_->most_surplus - std::min(state_->surplus, state_->most_surplus);
    const std::size_t largest_accepted = bytes + (has_room_to_spare ? std::min(bytes / 8, surplus_left) : 0);
    if (fit != idle.end() && fit->first <= largest_accepted) {
      entry = idle.extract(fit);
      state_->idle_bytes -= entry.key();
    } else {
      state_->make_room(bytes);
      entry = idle.extract(idle.emplace(bytes, allocate_(bytes)));
    }
    state_->used_bytes += entry.key();
    state_->surplus += entry.key() - bytes;
    state_->peak = std::max(state_->peak, state_->used_bytes);
  }
  void* handle = entry.mapped().get();
  return {handle, [state = state_, bytes, entry = std::move(entry)](void*) mutable {
            const std::scoped_lock lock{state->mutex};
            state->used_bytes -= entry.key();
            state->surplus -= entry.key() - bytes;
            state->idle_bytes += entry.key();
            state->idle.insert(std::move(entry));
            state->make_room(0);
          }};
}

void Pool::set_limit(std::size_t bytes) {
  const std::scoped_lock lock{state_->mutex};
  state_->limit = bytes;
  state_->make_room(0);
}

void Pool::raise_limit(std::size_t bytes) {
  const std::scoped_lock lock{state_->mutex};
  state_->limit = std::max(state_->limit, bytes);
}

void Pool::limit_surplus(std::size_t bytes) {
  const std::scoped_lock lock{state_->mutex};
  state_->most_surplus = bytes;
}

std::size_t Pool::take_peak() {
  const std::scoped_lock lock{state_->mutex};
  return std::exchange(state_->peak, state_->used_bytes);
}

}  // namespace kiln
