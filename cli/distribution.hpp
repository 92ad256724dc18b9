#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// How the finite samples of a channel are distributed. Each function takes every `stride`th of the samples.

namespace kiln::cli {

/// Equal bins from the least sample to the greatest, as `numpy.histogram` has them.
class Histogram {
public:
  /// The edges between integers are doubles. Others are rounded to floats, so that a sample of 0.7 lies on that edge.
  Histogram(double least, double greatest, std::size_t bins, bool of_integers);

  void add(std::span<const float> samples, std::size_t stride);

  /// There is one more than there are bins. A bin includes its lower edge, and the last bin its upper edge too.
  const std::vector<double>& edges() const { return edges_; }
  const std::vector<std::uint64_t>& counts() const { return counts_; }

private:
  std::vector<double> edges_;
  std::vector<std::uint64_t> counts_;
};

/// Exactly what `numpy.percentile` gives, from two passes and a few MiB. The first pass counts the samples in groups
/// that share their leading bits. The second counts each value in the few groups that hold the percentiles.
class Percentiles {
public:
  Percentiles();

  /// Call these three in this order, the first and the last for all the samples.
  void survey(std::span<const float> samples, std::size_t stride);
  void choose(std::span<const double> percents);
  void refine(std::span<const float> samples, std::size_t stride);

  /// For a percent that was chosen. It is NaN if there are no samples.
  double at(double percent) const;

private:
  double rank_of(double percent) const;
  double sample_of_rank(double rank) const;

  std::uint64_t samples_ = 0;
  std::vector<std::uint64_t> group_counts_;
  /// For each group, the count of each of its values. It is empty unless the group was chosen.
  std::vector<std::vector<std::uint64_t>> value_counts_;
};

}  // namespace kiln::cli
