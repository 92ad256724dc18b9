#include "ops/label/crossing_list.hpp"

namespace kiln::label {
namespace {

/// Each byte holds seven bits of a number, from the lowest on, and says whether more follow.
constexpr unsigned bits_per_digit = 7, more_digits = 1U << bits_per_digit;

/// The difference wraps round, and its sign goes into the lowest bit, so that small ones of either sign are short.
void append_difference(std::vector<std::uint8_t>& bytes, std::uint32_t difference) {
  std::uint32_t number = static_cast<std::int32_t>(difference) < 0 ? ~(difference << 1U) : difference << 1U;
  for (; number >= more_digits; number >>= bits_per_digit) {
    bytes.push_back(static_cast<std::uint8_t>(number | more_digits));
  }
  bytes.push_back(static_cast<std::uint8_t>(number));
}

std::uint32_t take_difference(std::vector<std::uint8_t>::const_iterator& next) {
  std::uint32_t number = 0;
  for (unsigned shift = 0;; shift += bits_per_digit) {
    const unsigned byte = *next++;
    number |= (byte % more_digits) << shift;
    if (byte < more_digits) return (number & 1U) != 0 ? ~(number >> 1U) : number >> 1U;
  }
}

}  // namespace

void CrossingList::push_back(Entry entry) {
  append_difference(bytes_, entry.root - last_.root);
  append_difference(bytes_, entry.branch - last_.branch);
  last_ = entry;
}

std::vector<CrossingList::Entry> CrossingList::entries() const {
  std::vector<Entry> all;
  Entry entry;
  for (auto next = bytes_.begin(); next != bytes_.end();) {
    entry.root += take_difference(next);
    entry.branch += take_difference(next);
    all.push_back(entry);
  }
  return all;
}

}  // namespace kiln::label
