#pragma once

// Writes a block's bits, in the order that formats/texture/blocks/bc6h_modes.hpp describes.

#include "ops/compress/bc6h/indices.hpp"
#include "ops/compress/bc6h/levels.hpp"
#include "ops/compress/bc6h/rounding.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/bc6h/texels.hpp"
#include "ops/compress/block_bits.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln::compress::bc6h {

template <class F>
class Packer {
public:
  Packer(const Rounded<F>& rounded, const Partition<F>& partition, Indices<F> indices, const Table<F>& table)
      : row_(mode_row(rounded.mode)), table_(table) {
    put(field(mode_column::number), field(mode_column::number_bits));
    put_endpoints(rounded.ends);

    const auto is_divided = partition.subsets() > 1;
    put(to_int_in_range(partition.number()), where(is_divided, Int<F>{partition_bits}, 0));
    const Int<F> index_bits = where(is_divided, Int<F>{3}, 4);
    for (const Index<F> i : each_texel<F>()) {
      put(indices.push(0), where(partition.is_anchor(i), index_bits - 1, index_bits));
    }
  }

  const BlockCode<F>& code() const { return code_; }

private:
  static constexpr int value_count = 2 * most_subsets * channels;

  Int<F> field(const F& column) const { return to_int_in_range(table_[row_ + column]); }

  /// Appends the lowest bits of a value.
  void put(const Int<F>& value, const Int<F>& bits) {
    put_bits<F>(code_, position_, value & ((Int<F>{1} << bits) - 1));
    position_ += bits;
  }

  /// The numbers that are stored for each channel of each endpoint: codes, or their differences from the first.
  std::array<Int<F>, value_count> stored_values(const PerLine<Ends<F>>& ends) const {
    const Int<F> dropped_bits = level_bits - field(mode_column::endpoint_bits);
    const Int<F> has_deltas = field(mode_column::has_deltas);
    std::array<Int<F>, value_count> values;
    for (int n = 0; n < value_count; ++n) {
      const int endpoint = n / channels, c = n % channels;
      const F& level = endpoint % 2 == 0 ? ends[endpoint / 2][c].first : ends[endpoint / 2][c].second;
      const Int<F> size = to_int_in_range(abs(level)) >> dropped_bits;
      values[n] = where(level < 0, -size, size);
      if (endpoint > 0) values[n] -= values[c] * has_deltas;
    }
    return values;
  }

  void put_endpoints(const PerLine<Ends<F>>& ends) {
    const std::array<Int<F>, value_count> values = stored_values(ends);
    for (const Index<F> run : range(Index<F>{most_runs})) {
      const Int<F> wanted = field(run + mode_column::run_field);
      Int<F> value;
      for (int n = 0; n < value_count; ++n) value = where(wanted == n, values[n], value);
      put(value >> field(run + mode_column::run_lowest_bit), field(run + mode_column::run_bits));
    }
  }

  F row_;
  const Table<F>& table_;
  BlockCode<F> code_;
  Int<F> position_;
};

}  // namespace kiln::compress::bc6h
