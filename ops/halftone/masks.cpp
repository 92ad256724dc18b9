#include "ops/halftone/masks.hpp"

#include "ops/noise/twister.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::halftone {
namespace {

/// The void filling of Ulichney's void-and-cluster method. Each point that is placed crowds the pixels near it, and the
/// next goes to the least crowded pixel. The tile wraps round. Crowding is in integers, so that no rounding decides.
class VoidFiller {
public:
  static constexpr int side = 64;

  VoidFiller() {
    constexpr double sigma = 1.7, peak = 1 << 22;
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx) {
        const double weight = peak * std::exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));
        kernel_.at(dy + reach).at(dx + reach) = static_cast<std::int32_t>(weight);
      }
    }
    // A little noise breaks the ties, which would otherwise make a regular grid.
    constexpr std::uint32_t noise = 1 << 12;
    Twister twister{0};
    for (int y = 0; y < side; ++y) {
      for (std::int32_t& pixel : crowding_.at(y)) pixel = static_cast<std::int32_t>(twister.index(noise));
      update_least(y);
    }
  }

  /// Places a point, and returns its index in the tile.
  int fill_largest_void() {
    const auto y = static_cast<int>(std::ranges::min_element(least_in_row_) - least_in_row_.begin());
    const auto x = static_cast<int>(std::ranges::find(crowding_[y], least_in_row_[y]) - crowding_[y].begin());
    constexpr std::int32_t taken = 1 << 30;
    crowding_[y][x] += taken;
    for (int j = 0; j < span; ++j) {
      const int row = wrapped(y + j - reach);
      bool raises_least = row == y;
      for (int i = 0; i < span; ++i) {
        std::int32_t& pixel = crowding_[row][wrapped(x + i - reach)];
        if (pixel == least_in_row_[row]) raises_least = true;
        pixel += kernel_[j][i];
      }
      if (raises_least) update_least(row);
    }
    return y * side + x;
  }

private:
  static constexpr int reach = 7, span = 2 * reach + 1;

  static int wrapped(int coordinate) { return coordinate & (side - 1); }
  void update_least(int y) { least_in_row_[y] = std::ranges::min(crowding_[y]); }

  std::array<std::array<std::int32_t, span>, span> kernel_{};
  std::array<std::array<std::int32_t, side>, side> crowding_{};
  std::array<std::int32_t, side> least_in_row_{};
};

}  // namespace

DitherMask bayer_mask() {
  constexpr int bits = 3, side = 1 << bits, count = side * side;
  DitherMask mask{side, std::vector<float>(count)};
  for (int index = 0; index < count; ++index) {
    int rank = 0;
    for (int bit = 0; bit < bits; ++bit) {
      const int x = (index >> bit) & 1, y = (index >> (bits + bit)) & 1;
      rank = 4 * rank + 2 * (x ^ y) + x;
    }
    constexpr int middle_rank = count / 2 - 1;
    mask.offsets[index] = static_cast<float>(rank - middle_rank) / (count + 1);
  }
  return mask;
}

const DitherMask& blue_noise_mask() {
  static const DitherMask mask = [] {
    constexpr int count = VoidFiller::side * VoidFiller::side;
    DitherMask made{VoidFiller::side, std::vector<float>(count)};
    VoidFiller filler;
    for (int rank = 0; rank < count; ++rank)
      made.offsets[filler.fill_largest_void()] = (static_cast<float>(rank) + 0.5f) / count - 0.5f;
    return made;
  }();
  return mask;
}

}  // namespace kiln::halftone
