#pragma once

#include "ops/rank/histogram_filter.hpp"
#include "ops/rank/keys.hpp"

#include <array>
#include <cstring>

namespace kiln::rank {

/// The histograms of a few pixels that lie side by side. A vector holds one bin of each, so they are searched together,
/// and an update never waits for the one before it, even in a flat area.
class Histograms {
public:
  static constexpr int lanes = 8;

  /// A sample's weight in the upper half, and the place of its bin in the first lane in the lower. One load gets both.
  using Cell = std::uint32_t;
  static Cell cell_of(int weight, int bin) { return weight << 16 | bin * lanes; }
  static int weight_of(Cell cell) { return static_cast<int>(cell >> 16); }

  void add(int lane, Cell cell) { weights_[std::size_t{static_cast<std::uint16_t>(cell)} + lane] += weight_of(cell); }
  void remove(int lane, Cell cell) {
    weights_[std::size_t{static_cast<std::uint16_t>(cell)} + lane] -= weight_of(cell);
  }
  void copy_from_left(int lane) {
    for (int place = lane; place < HistogramFilter::bins * lanes; place += lanes) weights_[place] = weights_[place - 1];
  }

  /// For each lane: the bin that reaches the target, and what that lacks after the bins before. With no weight at all
  /// the bin is `HistogramFilter::bins`.
  struct Found {
    std::array<std::int32_t, lanes> bin, lacking;
  };

  /// `Width` lanes fit a vector.
  template <std::size_t Width>
  Found find(double share) const {
    Found found;
    for (std::size_t first = 0; first < lanes; first += Width) find_from<Width>(first, share, found);
    return found;
  }

private:
  static constexpr int group_size = 16, groups = HistogramFilter::bins / group_size;

  template <std::size_t Width>
  struct Vector {
    typedef std::int32_t Ints __attribute__((vector_size(4 * Width)));  // NOLINT(modernize-use-using): see Lanes
  };

  /// Sums groups of bins, and then looks only into those where some lane's answer lies.
  template <std::size_t Width>
  void find_from(std::size_t first, double share, Found& found) const {
    using Ints = typename Vector<Width>::Ints;
    const auto read = [&](int bin, Ints& to) { std::memcpy(&to, &weights_[bin * lanes + first], sizeof to); };

    Ints before[groups + 1], weight;
    before[0] = Ints{};
    for (int group = 0; group < groups; ++group) {
      Ints sum{};
#pragma GCC unroll 16
      for (int i = 0; i < group_size; ++i) {
        read(group * group_size + i, weight);
        sum += weight;
      }
      before[group + 1] = before[group] + sum;
    }

    Ints target{}, passed{};
    for (std::size_t lane = 0; lane < Width; ++lane) target[lane] = target_of(share, before[groups][lane]);
    for (int group = 1; group < groups; ++group) passed -= before[group] < target;  // true is -1
    int lowest = groups, highest = 0;
    for (std::size_t lane = 0; lane < Width; ++lane) {
      lowest = std::min(lowest, +passed[lane]);
      highest = std::max(highest, +passed[lane]);
    }

    Ints sum = before[lowest], lacking = target - sum, bin = Ints{} + lowest * group_size;
    for (int i = lowest * group_size; i < (highest + 1) * group_size; ++i) {
      read(i, weight);
      sum += weight;
      bin -= sum < target;
      lacking -= weight & (sum < target);
    }
    std::memcpy(&found.bin[first], &bin, sizeof bin);
    std::memcpy(&found.lacking[first], &lacking, sizeof lacking);
  }

  alignas(64) std::array<std::int32_t, std::size_t{HistogramFilter::bins} * lanes> weights_{};
};

}  // namespace kiln::rank
