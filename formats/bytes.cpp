#include <kiln/formats/bytes.hpp>

#include <cstdint>
#include <cstring>

namespace kiln::io {
namespace {

template <class Word>
void swap_words(std::span<std::byte> samples, Word (*swapped)(Word)) {
  for (std::size_t at = 0; at + sizeof(Word) <= samples.size(); at += sizeof(Word)) {
    Word word{};
    std::memcpy(&word, &samples[at], sizeof word);
    word = swapped(word);
    std::memcpy(&samples[at], &word, sizeof word);
  }
}

}  // namespace

void swap_bytes(std::span<std::byte> samples, std::size_t size) {
  if (size == 2) swap_words<std::uint16_t>(samples, [](std::uint16_t word) { return __builtin_bswap16(word); });
  if (size == 4) swap_words<std::uint32_t>(samples, [](std::uint32_t word) { return __builtin_bswap32(word); });
  if (size == 8) swap_words<std::uint64_t>(samples, [](std::uint64_t word) { return __builtin_bswap64(word); });
}

}  // namespace kiln::io
