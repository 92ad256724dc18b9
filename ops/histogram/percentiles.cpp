#include "ops/histogram/percentiles.hpp"

#include <cmath>
#include <numeric>

namespace kiln::histogram {

double percentile(Counts counts, const Bins& bins, double percent) {
  const std::uint64_t samples = std::reduce(counts.begin(), counts.end());
  if (samples == 0) return NAN;
  int bin = 0;
  std::uint64_t up_to_bin = counts.front();
  const auto advance_to = [&](double rank) -> double {
    while (up_to_bin <= static_cast<std::uint64_t>(rank)) up_to_bin += counts[++bin];
    return bins.value(bin);
  };
  const double rank = percent / 100 * static_cast<double>(samples - 1);
  const double below = advance_to(std::floor(rank)), above = advance_to(std::ceil(rank));
  return std::lerp(below, above, rank - std::floor(rank));
}

}  // namespace kiln::histogram
