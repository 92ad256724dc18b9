#pragma once

// BC7's partitions, in the form in which the formula reads them from its Table.

#include "formats/texture/blocks/bptc.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <vector>

namespace kiln::compress::bc7 {

inline constexpr int most_subsets = 3;

/// A set of a block's texels is an integer with a bit for each.
inline constexpr int all_texels = (1 << block_pixels) - 1;

template <class F>
auto holds(const Int<F>& texels, const Index<F>& texel) {
  return (texels & Int<F>{1} << texel) != 0;
}

template <class F>
auto each_texel() {
  return range(Index<F>{block_pixels});
}

/// The table has a row for each number of subsets and each partition. These are the columns at which its fields start.
namespace column {

/// The set of the anchors, and the set of each subset's texels.
inline constexpr int anchors = 0, texels = anchors + 1;
/// A list of the texels, subset by subset from the smallest to the largest, and where each subset starts in that list.
inline constexpr int list = texels + most_subsets, starts = list + block_pixels;
inline constexpr int count = starts + most_subsets;

}  // namespace column

/// Where a row starts in the table.
template <class Number>
Number partition_row(const Number& subsets, const Number& partition) {
  return ((subsets - 1) * io::bptc::partition_count + partition) * column::count;
}

std::vector<float> partition_table();

}  // namespace kiln::compress::bc7
