#include "graph/run/host_pools.hpp"

#include <algorithm>

namespace kiln {

Pool& HostPools::for_tiles(std::uint64_t memory_limit, std::uint64_t pool_limit) {
  // Keeping idle buffers up to this size spares the next render its page faults.
  constexpr std::uint64_t kept_bytes = 256 << 20;
  tiles_.set_limit(std::min(pool_limit, std::max(memory_limit, kept_bytes)) + cache_bytes_);
  tiles_.limit_surplus(pool_limit - memory_limit);
  return tiles_;
}

void HostPools::expect_results(std::size_t bytes) {
  // A caller often holds the last results while the next are made, so there is room for both.
  results_.raise_limit(2 * bytes);
}

Pool::Allocate HostPools::counted_allocation() {
  return [this](std::size_t bytes) {
    allocated_bytes_ += bytes;
    return allocate_host(bytes);
  };
}

}  // namespace kiln
