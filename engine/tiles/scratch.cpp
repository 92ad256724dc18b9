#include "engine/tiles/scratch.hpp"

#include "engine/tiles/checked_addresses.hpp"
#include "engine/tiles/pool.hpp"

#include <cstring>

namespace kiln {
namespace {

/// A piece asks for much the same sizes in the same order as the last one did, so a stack finds the right block.
thread_local std::vector<Scratch::Block> spare_blocks;

/// Larger blocks are rare, and would otherwise stay with the thread for good.
constexpr std::size_t largest_kept = addresses_are_checked ? 0 : 16 << 20;

}  // namespace

Scratch::~Scratch() {
  for (; !taken_.empty(); taken_.pop_back()) {
    if (taken_.back().size <= largest_kept) spare_blocks.push_back(std::move(taken_.back()));
  }
}

std::byte* Scratch::bytes(std::size_t count) {
  Block block;
  if (!spare_blocks.empty()) {
    block = std::move(spare_blocks.back());
    spare_blocks.pop_back();
  }
  if (!block.memory || block.size < count) block = {allocate_host(count), count};
  auto* memory = static_cast<std::byte*>(block.memory.get());
  if (poisons_buffers()) std::memset(memory, poison_byte, count);
  taken_.push_back(std::move(block));
  return memory;
}

}  // namespace kiln
