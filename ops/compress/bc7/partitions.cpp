#include "ops/compress/bc7/partitions.hpp"

#include "formats/texture/blocks/bptc.hpp"

#include <kiln/engine/block_op.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

namespace kiln::compress::bc7 {
namespace {

void fill_row(std::span<float> row, int subsets, int partition) {
  std::array<unsigned, most_subsets> sets{};
  for (int texel = 0; texel < block_pixels; ++texel)
    sets.at(io::bptc::subset_of(subsets, partition, texel)) |= 1U << texel;
  std::ranges::copy(sets, &row[column::texels]);

  unsigned anchors = 0;
  for (int subset = 0; subset < subsets; ++subset) anchors |= 1U << io::bptc::anchor_of(subsets, partition, subset);
  row[column::anchors] = anchors;

  std::ranges::stable_sort(std::span{sets}.first(subsets), {}, [](unsigned set) { return std::popcount(set); });
  int listed = 0;
  for (int subset = 0; subset < subsets; ++subset) {
    row[column::starts + subset] = listed;
    for (int texel = 0; texel < block_pixels; ++texel) {
      if ((sets.at(subset) >> texel & 1) != 0) row[column::list + listed++] = texel;
    }
  }
}

}  // namespace

std::vector<float> partition_table() {
  std::vector<float> table(partition_row(most_subsets + 1, 0));
  for (int subsets = 1; subsets <= most_subsets; ++subsets) {
    for (int partition = 0; partition < io::bptc::partition_count; ++partition) {
      fill_row(std::span{table}.subspan(partition_row(subsets, partition), column::count), subsets, partition);
    }
  }
  return table;
}

}  // namespace kiln::compress::bc7
