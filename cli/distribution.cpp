#include "cli/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace kiln::cli {
namespace {

constexpr std::uint32_t values_per_group = 1U << 15U, value_groups = 1U << 17U, float_sign = 1U << 31U;

/// Keys are in the order of their floats.
std::uint32_t key_of(float sample) {
  const auto bits = std::bit_cast<std::uint32_t>(sample == 0 ? 0.0f : sample);
  return (bits & float_sign) != 0 ? ~bits : bits | float_sign;
}

float sample_of(std::uint32_t key) { return std::bit_cast<float>((key & float_sign) != 0 ? key & ~float_sign : ~key); }

/// Where a sample lies among some counts: its bin, and its rank there.
struct PlaceOfRank {
  std::uint32_t bin;
  std::uint64_t rank;
};

/// A rank beyond the counts lies in the last bin. That can happen if the two passes ran on different devices.
PlaceOfRank place_of(std::uint64_t rank, const std::vector<std::uint64_t>& counts) {
  std::uint32_t bin = 0;
  while (bin + 1 < counts.size() && rank >= counts[bin]) rank -= counts[bin++];
  return {bin, rank};
}

}  // namespace

Histogram::Histogram(double least, double greatest, std::size_t bins, bool of_integers) : counts_(bins) {
  if (std::isnan(least)) std::tie(least, greatest) = std::pair{0, 1};
  if (least == greatest) std::tie(least, greatest) = std::pair{least - 0.5, greatest + 0.5};
  const double step = (greatest - least) / static_cast<double>(bins);
  for (std::size_t bin = 0; bin <= bins; ++bin) {
    const double edge = bin < bins ? least + static_cast<double>(bin) * step : greatest;
    edges_.push_back(of_integers ? edge : static_cast<float>(edge));
  }
}

void Histogram::add(std::span<const float> samples, std::size_t stride) {
  const auto bins = static_cast<double>(counts_.size());
  const double least = edges_.front(), width = edges_.back() - least, bins_per_unit = width > 0 ? bins / width : 0;
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const double sample = samples[i];
    if (!std::isfinite(sample)) continue;
    // The product may round a sample across an edge, so it only finds the nearest one.
    const std::int64_t edge = std::clamp((sample - least) * bins_per_unit + 0.5, 0.0, bins);
    const std::int64_t bin = sample < edges_[edge] ? edge - 1 : edge;
    ++counts_[std::clamp<std::int64_t>(bin, 0, std::ssize(counts_) - 1)];
  }
}

Percentiles::Percentiles() : group_counts_(value_groups), value_counts_(value_groups) {}

void Percentiles::survey(std::span<const float> samples, std::size_t stride) {
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    if (!std::isfinite(samples[i])) continue;
    ++group_counts_[key_of(samples[i]) / values_per_group];
    ++samples_;
  }
}

void Percentiles::choose(std::span<const double> percents) {
  if (samples_ == 0) return;
  for (const double percent : percents) {
    for (const double rank : {std::floor(rank_of(percent)), std::ceil(rank_of(percent))}) {
      value_counts_[place_of(static_cast<std::uint64_t>(rank), group_counts_).bin].resize(values_per_group);
    }
  }
}

void Percentiles::refine(std::span<const float> samples, std::size_t stride) {
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const std::uint32_t key = key_of(samples[i]);
    std::vector<std::uint64_t>& counts = value_counts_[key / values_per_group];
    if (!counts.empty()) ++counts[key % values_per_group];
  }
}

double Percentiles::at(double percent) const {
  if (samples_ == 0) return NAN;
  const double rank = rank_of(percent);
  return std::lerp(sample_of_rank(std::floor(rank)), sample_of_rank(std::ceil(rank)), rank - std::floor(rank));
}

double Percentiles::rank_of(double percent) const { return percent / 100 * static_cast<double>(samples_ - 1); }

double Percentiles::sample_of_rank(double rank) const {
  const PlaceOfRank group = place_of(static_cast<std::uint64_t>(rank), group_counts_);
  return sample_of(group.bin * values_per_group + place_of(group.rank, value_counts_[group.bin]).bin);
}

}  // namespace kiln::cli
