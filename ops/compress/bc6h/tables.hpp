#pragma once

// BC6H's partitions and modes, in the form in which the formula reads them from its Table.

#include "formats/texture/blocks/bc6h_modes.hpp"
#include "formats/texture/blocks/bptc.hpp"
#include "ops/compress/bc6h/levels.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <algorithm>
#include <vector>

namespace kiln::compress::bc6h {

inline constexpr int most_subsets = 2, partition_bits = 5, partition_count = 1 << partition_bits;
/// It stands for a single subset, in the place of a partition's number.
inline constexpr int undivided = partition_count;

/// The modes with two subsets come first.
inline constexpr int mode_count = io::bc6h::modes.size();
inline constexpr int divided_mode_count = std::ranges::count(io::bc6h::modes, 2, &io::bc6h::Mode::subsets);

/// The most runs that the endpoints of a mode are stored in.
inline constexpr int most_runs = 24;

/// The table starts with a row for each partition, and one for `undivided`. These are their columns.
namespace partition_column {

/// The set of the second subset's texels, and that of the anchors. A set is an integer with a bit for each texel.
inline constexpr int second_subset = 0, anchors = 1;
/// How many texels the smaller subset has, and a list of them.
inline constexpr int list_length = 2, list = 3;
inline constexpr int count = list + block_pixels / 2;

}  // namespace partition_column

/// A row for each mode follows.
namespace mode_column {

inline constexpr int number = 0, number_bits = 1, subsets = 2, endpoint_bits = 3, has_deltas = 4;
/// For each channel, how far below the first endpoint another may lie, in the mode's own steps. Above, it is one less.
inline constexpr int reach = 5;
/// For each run, `endpoint * channels + channel`, its lowest bit and its length. Spare runs have a length of 0.
inline constexpr int run_field = reach + channels, run_lowest_bit = run_field + most_runs;
inline constexpr int run_bits = run_lowest_bit + most_runs;
inline constexpr int count = run_bits + most_runs;

}  // namespace mode_column

/// Where rows start in the table.
template <class Number>
Number partition_row(const Number& partition) {
  return partition * partition_column::count;
}
template <class Number>
Number mode_row(const Number& mode) {
  return mode * mode_column::count + (undivided + 1) * partition_column::count;
}

std::vector<float> make_table();

/// A way to divide the texels, which may differ from block to block.
template <class F>
class Partition {
public:
  Partition(const F& number, const Table<F>& table)
      : number_(number),
        second_subset_(to_int_in_range(table[partition_row(number) + partition_column::second_subset])),
        anchors_(to_int_in_range(table[partition_row(number) + partition_column::anchors])) {}

  const F& number() const { return number_; }
  F subsets() const { return where(number_ == undivided, F{1}, 2); }
  F last_index() const { return where(number_ == undivided, F{15}, 7); }

  auto is_in_second(const Index<F>& texel) const { return (second_subset_ & Int<F>{1} << texel) != 0; }
  auto is_anchor(const Index<F>& texel) const { return (anchors_ & Int<F>{1} << texel) != 0; }

private:
  F number_;
  Int<F> second_subset_, anchors_;
};

}  // namespace kiln::compress::bc6h
