#include "formats/volume/sequential_source.hpp"

#include <algorithm>
#include <cassert>

namespace kiln::io {

std::size_t SequentialSource::read_some(std::uint64_t offset, std::span<std::byte> bytes) {
  assert(offset >= position_);
  std::vector<std::byte> skipped(std::min<std::uint64_t>(offset - position_, buffer_size));
  while (position_ < offset) {
    const std::size_t count =
        read_next(std::span{skipped}.first(std::min<std::size_t>(skipped.size(), offset - position_)));
    if (count == 0) return 0;
    position_ += count;
  }
  const std::size_t count = read_next(bytes);
  position_ += count;
  return count;
}

}  // namespace kiln::io
