#pragma once

#include "engine/tiles/pool.hpp"

#include <atomic>
#include <cstdint>

namespace kiln {

/// An engine's two pools of host memory: one for the tiles of running renders, and one for results that callers keep.
/// Only the first counts against the memory budget. It may be used from many threads.
class HostPools {
public:
  explicit HostPools(std::uint64_t cache_bytes) : cache_bytes_(cache_bytes) {}

  /// The pool for tiles, set up for a plan with this `Plan::memory_limit` and `Plan::host_pool_limit`.
  Pool& for_tiles(std::uint64_t memory_limit, std::uint64_t pool_limit);

  Pool& for_results() { return results_; }
  /// Lets the pool keep enough idle buffers that results of this total size reuse the memory of earlier ones.
  void expect_results(std::size_t bytes);

  /// The sum of all that both pools have ever allocated.
  std::uint64_t allocated_bytes() const { return allocated_bytes_; }

private:
  Pool::Allocate counted_allocation();

  std::uint64_t cache_bytes_;
  std::atomic<std::uint64_t> allocated_bytes_ = 0;
  Pool tiles_{counted_allocation()}, results_{counted_allocation()};
};

}  // namespace kiln
