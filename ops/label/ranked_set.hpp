#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace kiln::label {

/// A set of small numbers, which tells at once how many of its members are below any number.
class RankedSet {
public:
  static constexpr std::uint32_t numbers_per_word = 32;

  RankedSet() = default;

  /// Bit `n % 32` of word `n / 32` says whether `n` is a member.
  explicit RankedSet(std::vector<std::uint32_t> words) : words_(std::move(words)) {
    members_before_.reserve(words_.size());
    for (const std::uint32_t word : words_) {
      members_before_.push_back(size_);
      size_ += std::popcount(word);
    }
  }

  static std::uint32_t bit_of(std::uint32_t number) { return 1U << (number % numbers_per_word); }

  std::uint32_t size() const { return size_; }

  /// The number must lie within the words, here and below.
  bool contains(std::uint32_t number) const { return (words_[number / numbers_per_word] & bit_of(number)) != 0; }

  std::uint32_t members_below(std::uint32_t number) const {
    const std::uint32_t word = number / numbers_per_word;
    return members_before_[word] + std::popcount(words_[word] & (bit_of(number) - 1));
  }

private:
  std::vector<std::uint32_t> words_, members_before_;
  std::uint32_t size_ = 0;
};

}  // namespace kiln::label
