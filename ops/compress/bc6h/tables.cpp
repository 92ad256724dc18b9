#include "ops/compress/bc6h/tables.hpp"

#include "formats/texture/blocks/bc6h_modes.hpp"
#include "formats/texture/blocks/bptc.hpp"
#include "ops/compress/bc6h/levels.hpp"

#include <kiln/engine/block_op.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace kiln::compress::bc6h {
namespace {

using io::bc6h::Mode;

static_assert(std::ranges::is_partitioned(io::bc6h::modes, [](const Mode& mode) { return mode.subsets == 2; }));
static_assert(std::ranges::all_of(io::bc6h::modes,
                                  [](const Mode& mode) { return mode.layout.runs().size() <= most_runs; }));

void describe_partition(std::span<float> row, int partition) {
  const int subsets = partition == undivided ? 1 : 2;
  unsigned second = 0;
  for (int texel = 0; texel < block_pixels; ++texel) second |= io::bptc::subset_of(subsets, partition, texel) << texel;
  row[partition_column::second_subset] = second;
  row[partition_column::anchors] = 1 | 1 << io::bptc::anchor_of(subsets, partition, subsets - 1);

  const unsigned smaller = std::popcount(second) <= block_pixels / 2 ? second : ~second;
  int length = 0;
  for (int texel = 0; texel < block_pixels; ++texel) {
    if ((smaller >> texel & 1) != 0) row[partition_column::list + length++] = texel;
  }
  row[partition_column::list_length] = length;
}

void describe_mode(std::span<float> row, const Mode& mode) {
  row[mode_column::number] = mode.number;
  row[mode_column::number_bits] = mode.number_bits();
  row[mode_column::subsets] = mode.subsets;
  row[mode_column::endpoint_bits] = mode.endpoint_bits;
  row[mode_column::has_deltas] = mode.has_deltas() ? 1 : 0;
  for (int channel = 0; channel < channels; ++channel) {
    row[mode_column::reach + channel] = 1 << (mode.has_deltas() ? mode.delta_bits[channel] - 1 : mode.endpoint_bits);
  }
  int place = 0;
  for (const io::bc6h::BitRun& run : mode.layout.runs()) {
    row[mode_column::run_field + place] = run.endpoint * channels + run.channel;
    row[mode_column::run_lowest_bit + place] = run.lowest_bit;
    row[mode_column::run_bits + place] = run.bits;
    ++place;
  }
}

}  // namespace

std::vector<float> make_table() {
  std::vector<float> table(mode_row(mode_count));
  for (int partition = 0; partition <= undivided; ++partition) {
    describe_partition(std::span{table}.subspan(partition_row(partition)), partition);
  }
  for (int mode = 0; mode < mode_count; ++mode) {
    describe_mode(std::span{table}.subspan(mode_row(mode)), io::bc6h::modes[mode]);
  }
  return table;
}

}  // namespace kiln::compress::bc6h
