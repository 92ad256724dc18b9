#include "formats/bilevel.hpp"

#include <algorithm>

namespace kiln::io {

void pack_row(std::span<const std::byte> samples, int bits, std::vector<std::byte>& packed) {
  if (bits == 8) {
    packed.insert(packed.end(), samples.begin(), samples.end());
    return;
  }
  const auto mask = static_cast<std::byte>((1 << bits) - 1);
  const std::size_t per_byte = 8 / bits;
  for (std::size_t first = 0; first < samples.size(); first += per_byte) {
    const auto group = samples.subspan(first, std::min(per_byte, samples.size() - first));
    std::byte byte{};
    for (const std::byte sample : group) byte = byte << bits | (sample & mask);
    packed.push_back(byte << (per_byte - group.size()) * bits);
  }
}

}  // namespace kiln::io
