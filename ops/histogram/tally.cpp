// The work has two halves. Vectors find each sample's slot, which is its bin plus 1, or 0 if it is not finite. A scalar
// loop then counts the slots. Only those from the least to the greatest that were found need counters, and in a scan of
// 16 bits those are usually few.

#include "ops/histogram/tally.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <bit>

namespace kiln::histogram {
namespace {

/// An increment must wait for the last one of the same counter, and in a scan most samples share a few bins. So
/// neighbours take turns among this many sets of counters.
constexpr std::size_t counter_sets = 4;

struct SlotRange {
  std::uint32_t least, greatest;
};

/// Writes the bits of each sample's slot, row after row.
template <class F>
SlotRange find_slots(const ConstFloats& input, const Region& part, std::optional<int> channel, const Bins& bins,
                     float half_steps_per_unit, float* slots) {
  const std::size_t length = part.width * (channel ? 1 : input.channels);
  const F first = bins.first, scale = half_steps_per_unit, most_half_steps = static_cast<float>(2 * bins.last_level());
  const float* const edges = bins.edges.empty() ? nullptr : bins.edges.data();
  F least = static_cast<float>(bins.count), greatest = 0;
  for (std::int64_t z = part.z; z < part.back(); ++z) {
    for (std::int64_t y = part.y; y < part.bottom(); ++y, slots += length) {
      const float* row = input.at(part.x, y, z);
      if (channel && input.channels > 1) {
        for (std::size_t i = 0; i < length; ++i) slots[i] = row[i * input.channels + *channel];
        row = slots;
      }
      for_each_vector<F>(length, [&](std::size_t i, std::size_t n) {
        const F sample = F::load(row + i, n);
        const F half_steps = quick_min(quick_max((sample - first) * scale, 0), most_half_steps);
        const F level = to_float((to_int_in_range(half_steps) + 1) >> 1);
        F slot = level + 1;
        if (edges != nullptr) slot = where(sample < F::gather(edges, level), level, slot);
        slot = where(abs(sample) <= std::numeric_limits<float>::max(), slot, 0);
        least = quick_min(slot, least);
        greatest = quick_max(slot, greatest);
        from_bits(to_int_in_range(slot)).store(slots + i, n);
      });
    }
  }
  return {static_cast<std::uint32_t>(-(-least).greatest_whole()),
          static_cast<std::uint32_t>(greatest.greatest_whole())};
}

/// Leaves the counts in the first set of counters, which begins with that of the least slot.
void count_slots(std::span<const float> slots, SlotRange range, std::uint32_t* counters) {
  const std::size_t least = range.least, used = range.greatest - least + 1;
  std::fill_n(counters, counter_sets * used, 0);
  const auto count = [&](std::size_t i, std::size_t set) {
    ++counters[set * used - least + std::bit_cast<std::uint32_t>(slots[i])];
  };
  std::size_t i = 0;
  for (; i + counter_sets <= slots.size(); i += counter_sets) {
    for (std::size_t set = 0; set < counter_sets; ++set) count(i + set, set);
  }
  for (; i < slots.size(); ++i) count(i, 0);
  for (std::size_t set = 1; set < counter_sets; ++set) {
    std::transform(counters, counters + used, counters + set * used, counters, std::plus{});
  }
}

}  // namespace

Tally::Tally(Job& job, std::size_t most_bins)
    : input_(job.input()),
      simd_(job.simd()),
      slots_(job.scratch(input_.region.pixels() * input_.channels)),
      counters_(job.scratch(counter_sets * (most_bins + 1))) {}

Tally::Run Tally::count(const Region& part, std::optional<int> channel, const Bins& bins) {
  const float scale = bins.half_steps_per_unit();
  SlotRange range{};
  vectorised(simd_, [&]<class F>() { range = find_slots<F>(input_, part, channel, bins, scale, slots_.data()); });
  auto* const counters = reinterpret_cast<std::uint32_t*>(counters_.data());
  count_slots(slots_.first(part.pixels() * (channel ? 1 : input_.channels)), range, counters);

  const std::uint32_t first_slot = std::max(range.least, 1U);
  return {first_slot - 1, {counters + (first_slot - range.least), range.greatest + 1 - first_slot}};
}

}  // namespace kiln::histogram
