// Each method gets the counts from the first bin that has samples to the last, which are at least two. It works with
// the numbers of those bins in the place of values.

#include "ops/histogram/thresholds.hpp"

#include "ops/histogram/histograms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::histogram {
namespace {

/// Otsu's method and the triangle cut the range of floats into this many bins, as scikit-image and ImageJ do.
constexpr int coarse_bin_count = 256;

/// Some of the samples: how many they are, and the sum of their bins.
struct Class {
  double samples = 0, sum = 0;

  double mean() const { return sum / samples; }
  Class without(const Class& part) const { return {samples - part.samples, sum - part.sum}; }
};

/// For each bin, the class of the samples in it and before it.
std::vector<Class> classes_up_to(Counts counts) {
  std::vector<Class> classes(counts.size());
  Class so_far;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    so_far.samples += static_cast<double>(counts[bin]);
    so_far.sum += static_cast<double>(counts[bin]) * static_cast<double>(bin);
    classes[bin] = so_far;
  }
  return classes;
}

/// The last bin of the background, for the split with the greatest variance between the two classes.
std::size_t otsu_bin(Counts counts) {
  const std::vector<Class> up_to = classes_up_to(counts);
  std::size_t best = 0;
  double greatest_variance = 0;
  for (std::size_t bin = 0; bin + 1 < counts.size(); ++bin) {
    const Class background = up_to[bin], foreground = up_to.back().without(background);
    const double distance = foreground.mean() - background.mean();
    const double variance = background.samples * foreground.samples * distance * distance;
    if (variance > greatest_variance) std::tie(best, greatest_variance) = std::pair{bin, variance};
  }
  return best;
}

/// A line runs from the top of the peak to the foot of the longer tail. This is the bin that lies farthest below it.
std::size_t triangle_bin(Counts counts) {
  const std::size_t peak = std::ranges::max_element(counts) - counts.begin(), last = counts.size() - 1;
  const bool tail_is_bright = peak < last - peak;
  const std::size_t tail_length = tail_is_bright ? last - peak : peak;
  const auto bin_at = [&](std::size_t steps) { return tail_is_bright ? last - steps : steps; };
  const auto depth_at = [&](std::size_t steps) {
    return static_cast<double>(counts[peak]) * static_cast<double>(steps) -
           static_cast<double>(counts[bin_at(steps)]) * static_cast<double>(tail_length);
  };
  std::size_t deepest = 0;
  for (std::size_t steps = 1; steps < tail_length; ++steps) {
    if (depth_at(steps) > depth_at(deepest)) deepest = steps;
  }
  return bin_at(deepest);
}

/// Li's iteration ends at a change of half the least distance between samples. That is 1 for integers. For floats, the
/// empty bins between them show it, and without any it is taken for 0.
double li_tolerance(Counts counts, const Bins& bins) {
  if (bins.exact) return 0.5;
  std::size_t least_gap = counts.size();
  for (std::size_t before = 0, bin = 1; bin < counts.size(); ++bin) {
    if (counts[bin] > 0) least_gap = std::min(least_gap, bin - std::exchange(before, bin));
  }
  return least_gap > 1 ? static_cast<double>(least_gap) / 2 : 0;
}

/// Li and Tam's search for the least cross entropy. It starts at the mean, and moves again and again to the logarithmic
/// mean of the two classes' means. The result may lie between bins.
double li_position(Counts counts, double tolerance) {
  const std::vector<Class> up_to = classes_up_to(counts);
  double position = up_to.back().mean();
  // The position only ever moves one way, so it cannot take more rounds than there are bins.
  for (std::size_t round = 0; round <= counts.size(); ++round) {
    const Class& background = up_to[std::min(static_cast<std::size_t>(position), counts.size() - 2)];
    const double low = background.mean(), high = up_to.back().without(background).mean();
    const double next = low > 0 ? (high - low) / std::log(high / low) : 0;
    if (std::abs(next - std::exchange(position, next)) <= tolerance) break;
  }
  return position;
}

double threshold_of(Counts all_counts, const Bins& bins, Method method) {
  const auto has_samples = [](std::uint64_t count) { return count > 0; };
  const auto begin = std::ranges::find_if(all_counts, has_samples);
  if (begin == all_counts.end()) return NAN;
  const Counts counts{begin, std::find_if(all_counts.rbegin(), all_counts.rend(), has_samples).base()};
  const auto value_of = [&](std::size_t bin) { return bins.value(static_cast<int>(begin - all_counts.begin() + bin)); };
  if (counts.size() == 1) return value_of(0);
  if (method == Method::li) return value_of(0) + bins.step * li_position(counts, li_tolerance(counts, bins));
  return value_of(method == Method::otsu ? otsu_bin(counts) : triangle_bin(counts));
}

Bins coarse_intervals(const Range& range) { return Bins::intervals_over(range, coarse_bin_count); }

}  // namespace

Summary add_thresholds(Expansion& node, const Reading& image, Method method) {
  const auto conclude = [method](const Histograms& histograms) {
    ValueTable::Column thresholds{.name = "threshold"};
    for (std::size_t channel = 0; channel < histograms.bins.size(); ++channel) {
      thresholds.values.push_back(threshold_of(histograms.of(channel), histograms.bins[channel], method));
    }
    return ValueTable{{std::move(thresholds)}};
  };
  const BinsOfRange for_floats = method == Method::li ? fine_levels : coarse_intervals;
  return add_histograms(
      node,
      {.samples = image, .binning = binning_for(image.wire.info(), image.format, for_floats), .conclude = conclude});
}

}  // namespace kiln::histogram
