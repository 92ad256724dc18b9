#pragma once

#include <kiln/engine/reduction.hpp>
#include <kiln/engine/simd.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln {

using Fold = Reduction::Fold;

/// The running results of a reduction on the CPU. There is a cell for each channel of each bin, and a cell is a few
/// 32-bit words that start as zeros. kernels/accumulate.cl and kernels/finish_reduction.cl work on the same words.
///
/// - A range is the least and the greatest sample, each as an integer that is ordered as floats are. That of the least
///   is inverted, so both words are updated by taking a maximum.
/// - A count is a 64-bit integer, with its low word first.
/// - A sum is a signed 320-bit integer, which counts in steps of the smallest float. That holds any sum exactly.
class Cells {
public:
  static constexpr std::size_t words_per_cell(Fold fold) { return fold == Fold::sum ? 10 : 2; }

  /// If `is_shared`, other threads may add to the same words meanwhile.
  Cells(Fold fold, std::span<std::uint32_t> words, bool is_shared)
      : fold_(fold), words_(words), is_shared_(is_shared) {}

  /// Folds some pixels into the cells of their channels, which start at `first_cell`. A count reads no samples.
  void fold(std::size_t first_cell, const float* samples, std::size_t pixels, std::size_t channels, Simd simd) const;
  /// Folds the words of other cells into those that start at `first_cell`.
  void merge(std::size_t first_cell, std::span<const std::uint32_t> others) const;

  /// The two numbers that Fold describes.
  std::array<float, 2> result(std::size_t cell) const;

private:
  std::span<std::uint32_t> words_of(std::size_t cell) const {
    return words_.subspan(cell * words_per_cell(fold_), words_per_cell(fold_));
  }

  void add(std::size_t cell, std::size_t word, std::int64_t amount) const;
  void raise(std::uint32_t& word, std::uint32_t key) const;
  void widen(std::size_t cell, float low, float high) const;
  void fold_range(std::size_t first_cell, std::span<const float> samples, std::size_t channels, Simd simd) const;
  void fold_sum(std::size_t cell, std::span<const float> samples, std::size_t stride) const;

  Fold fold_;
  std::span<std::uint32_t> words_;
  bool is_shared_;
};

}  // namespace kiln
