#include "engine/tiles/scratch.hpp"

#include "engine/tiles/checked_addresses.hpp"
#include "engine/tiles/pool.hpp"

#include <cstring>

namespace kiln {
namespace {

/// A piece asks for much the same sizes in the same order as the last one did, so a stack finds the right block.
thread_local std::forward_list<Scratch::Block> spare_blocks;

/// Larger blocks are rare, and would otherwise stay with the thread for good.
constexpr std::size_t largest_kept = addresses_are_checked ? 0 : 16 << 20;

void move_first(std::forward_list<Scratch::Block>& from, std::forward_list<Scratch::Block>& to) {
  to.splice_after(to.before_begin(), from, from.before_begin());
}

}  // namespace

Scratch::~Scratch() {
  taken_.remove_if([](const Block& block) { return block.size > largest_kept; });
  while (!taken_.empty()) move_first(taken_, spare_blocks);
}

std::byte* Scratch::bytes(std::size_t count) {
  // A block that will not be kept must not take the place of one that is.
  if (spare_blocks.empty() || count > largest_kept) spare_blocks.emplace_front();
  move_first(spare_blocks, taken_);
  Block& block = taken_.front();
  if (!block.memory || block.size < count) {
    const bool is_pooled = large_blocks_ != nullptr && count > largest_kept && !addresses_are_checked;
    block = {is_pooled ? large_blocks_->take(count) : allocate_host(count), count};
  }
  auto* memory = static_cast<std::byte*>(block.memory.get());
  if (poisons_buffers()) std::memset(memory, poison_byte, count);
  return memory;
}

}  // namespace kiln
