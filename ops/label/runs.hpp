#pragma once

// The runs of a bit mask. A run is a stretch of set voxels along x, and runs are numbered from 0 in the order z, y, x.
// No list of them is made: a voxel's run follows from counting the bits where runs start.

#include <array>
#include <bit>
#include <cstdint>

namespace kiln::label {

inline constexpr int voxels_per_word = 32;

/// Each bit of a word by itself. A loop that reads these can use vectors at any SIMD level, and one that shifts cannot.
inline constexpr auto single_bits = [] {
  std::array<std::uint32_t, voxels_per_word> bits{};
  for (std::size_t i = 0; i < bits.size(); ++i) bits.at(i) = 1U << i;
  return bits;
}();

/// Some voxels of a row, with the leftmost in the lowest bit. kernels/components.cl has the same.
struct Word {
  std::uint32_t voxels;
  /// For each voxel, whether the one to its left is set.
  std::uint32_t left;
  /// How many runs start before this word.
  std::uint32_t runs_before;

  std::uint32_t starts() const { return voxels & ~left; }
  std::uint32_t runs_through() const { return runs_before + std::popcount(starts()); }

  /// The last run that starts at or before a voxel, which is given as a mask of one bit.
  std::uint32_t run_at(std::uint32_t voxel) const {
    return runs_before + std::popcount(starts() & (voxel | (voxel - 1))) - 1;
  }
};

constexpr std::uint32_t lowest_bit(std::uint32_t bits) { return bits & (0 - bits); }

/// Calls `visit(run, voxels)` for each run that has voxels in a word.
template <class Visit>
void for_each_run(const Word& word, const Visit& visit) {
  std::uint32_t run = word.runs_before - (word.voxels & word.left & 1);
  for (std::uint32_t rest = word.voxels; rest != 0; ++run) {
    // The sum carries through the first run, and so clears it.
    const std::uint32_t later = rest & (rest + lowest_bit(rest));
    visit(run, rest ^ later);
    rest = later;
  }
}

/// Calls `visit(run_of_a, run_of_b)` once for each pair of runs that touch. The two rows are one step apart along
/// `axes` axes.
template <class Visit>
void for_each_contact(const Word* row_a, const Word* row_b, std::int64_t words, int axes, int connectivity,
                      const Visit& visit) {
  if (axes > connectivity) return;
  const std::uint32_t diagonal = axes < connectivity ? ~0U : 0;
  for (std::int64_t i = 0; i < words; ++i) {
    const Word a = row_a[i], b = row_b[i];
    // Of two runs that touch, one starts beside the other, or diagonally just past the other's end.
    std::uint32_t contacts =
        (a.starts() & (b.voxels | (b.left & diagonal))) | (b.starts() & (a.voxels | (a.left & diagonal)));
    for (; contacts != 0; contacts &= contacts - 1) {
      visit(a.run_at(lowest_bit(contacts)), b.run_at(lowest_bit(contacts)));
    }
  }
}

}  // namespace kiln::label
