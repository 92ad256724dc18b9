#include "formats/palette/histogram.hpp"

#include "formats/palette/colour_index.hpp"

#include <algorithm>
#include <utility>

namespace kiln::io {

void ColourHistogram::add(PaletteColour colour) {
  merge({.key = colour,
         .candidate = colour,
         .lead = 1,
         .pixels = 1,
         .sums = {colour.red, colour.green, colour.blue, colour.alpha}});
  while (tallies_.size() > most_bins) widen_bins();
}

std::vector<ColourBin> ColourHistogram::bins() const {
  std::vector<ColourBin> bins;
  bins.reserve(tallies_.size());
  for (const Tally& tally : tallies_) {
    const auto pixels = static_cast<float>(tally.pixels);
    const auto mean = [&](int channel) { return static_cast<float>(tally.sums[channel]) / pixels; };
    bins.push_back(
        {point_of(mean(0), mean(1), mean(2), mean(3)), pixels, tally.candidate, static_cast<float>(tally.lead)});
  }
  return bins;
}

void ColourHistogram::merge(Tally tally) {
  PaletteColour& key = tally.key;
  key.red &= mask_;
  key.green &= mask_;
  key.blue &= mask_;
  if (!key.is_opaque()) key.alpha &= mask_;

  std::size_t slot = hash_of(key, slot_bits);
  while (slots_[slot] != 0 && tallies_[slots_[slot] - 1].key != key) slot = (slot + 1) % (1 << slot_bits);
  if (slots_[slot] == 0) {
    tallies_.push_back(tally);
    slots_[slot] = tallies_.size();
    return;
  }

  Tally& sum = tallies_[slots_[slot] - 1];
  sum.pixels += tally.pixels;
  for (std::size_t channel = 0; channel < sum.sums.size(); ++channel) sum.sums[channel] += tally.sums[channel];
  if (sum.candidate == tally.candidate) {
    sum.lead += tally.lead;
  } else if (sum.lead >= tally.lead) {
    sum.lead -= tally.lead;
  } else {
    sum.candidate = tally.candidate;
    sum.lead = tally.lead - sum.lead;
  }
}

void ColourHistogram::widen_bins() {
  mask_ <<= 1;
  std::ranges::fill(slots_, 0);
  for (const Tally& tally : std::exchange(tallies_, {})) merge(tally);
}

}  // namespace kiln::io
