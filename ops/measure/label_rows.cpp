#include "ops/measure/label_rows.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace kiln::measure {

std::size_t LabelRows::row_of(std::uint32_t label) {
  if (2 * size() >= slots_.size()) grow();
  Slot& slot = slot_for(label);
  if (slot.label == 0) {
    slot = {label, static_cast<std::uint32_t>(size())};
    shapes_.push_back({.label = label});
    for (std::size_t channel = 0; channel < channels_; ++channel) intensities_.emplace_back();
  }
  return slot.row;
}

std::vector<std::uint32_t> LabelRows::in_order() const {
  // This is a radix sort, whose time is linear in the number of labels.
  constexpr unsigned digit_bits = 11, digits = 1U << digit_bits;
  std::vector<Slot> sorted, next(size());
  sorted.reserve(size());
  for (const Shape& each : shapes_) sorted.push_back({each.label, static_cast<std::uint32_t>(sorted.size())});
  for (unsigned shift = 0; shift < 32 && !std::ranges::is_sorted(sorted, {}, &Slot::label); shift += digit_bits) {
    throw_if_cancelled();
    const auto digit_of = [&](const Slot& slot) { return (slot.label >> shift) % digits; };
    std::vector<std::size_t> starts(digits);
    for (const Slot& slot : sorted) ++starts[digit_of(slot)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const Slot& slot : sorted) next[starts[digit_of(slot)]++] = slot;
    sorted.swap(next);
  }
  std::vector<std::uint32_t> rows(size());
  std::ranges::transform(sorted, rows.begin(), &Slot::row);
  return rows;
}

LabelRows::Slot& LabelRows::slot_for(std::uint32_t label) {
  // Labels often come in sequence. So each group of neighbours gets slots side by side, which saves cache misses, and a
  // search steps over a whole group. The step is odd, so it reaches every slot.
  constexpr std::uint32_t group = 16, step = group + 1;
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
  const std::size_t start = (label / group * golden_ratio >> (64 - std::countr_zero(slots_.size()))) + label % group;
  for (std::size_t index = start;; index += step) {
    Slot& slot = slots_[index & (slots_.size() - 1)];
    if (slot.label == label || slot.label == 0) return slot;
  }
}

void LabelRows::grow() {
  constexpr std::size_t fewest_slots = 256, operations_per_slot = 8;
  // If this is cancelled, other threads still find a table that has room, and the render's result is not used.
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::max(2 * slots_.size(), fewest_slots)));
  CancellationCheck cancellation;
  for (const Slot& slot : old) {
    if (slot.label != 0) slot_for(slot.label) = slot;
    cancellation.after(operations_per_slot);
  }
}

}  // namespace kiln::measure
