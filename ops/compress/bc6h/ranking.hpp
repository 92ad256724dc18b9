#pragma once

// A full fit of all 32 partitions would take too long. So their errors are estimated from the way in which the texels
// of each subset spread, and only the most promising are fitted.

#include "ops/compress/bc6h/levels.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/bc6h/texels.hpp"
#include "ops/compress/line_fit.hpp"
#include "ops/compress/shortlist.hpp"

#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc6h {

template <class F>
using Partitions = Shortlist<F, 12, partition_bits>;

/// The error that remains if texels with these moments are stored as eight colours on a line.
template <class F>
F estimate_of(const Moments<F>& moments) {
  // The share of the spread along the line that the indices fail to express.
  constexpr float index_loss = 0.01f;
  const Spread<F> spread = spread_of<channels>(moments.scatter(), moments.count);
  return abs(spread.across + spread.along * index_loss);
}

template <class F>
Partitions<F> rank_partitions(const Texels<F>& texels, const Table<F>& table) {
  // Texels are measured from one of them, which keeps the sums of their squares precise.
  const Rgba<F> origin = texels.point(0);
  Moments<F> whole;
  for (const Index<F> i : each_texel<F>()) whole.add(texels.point(i) - origin);

  Partitions<F> ranked;
  for (const Index<F> partition : range(Index<F>{partition_count})) {
    const Index<F> row = partition_row(partition);
    Moments<F> smaller;
    for (const Index<F> n : range(table.index_at(row + partition_column::list_length))) {
      smaller.add(texels.point(table.index_at(row + partition_column::list + n)) - origin);
    }
    ranked.offer(partition, estimate_of(smaller) + estimate_of(whole.without(smaller)));
  }
  return ranked;
}

}  // namespace kiln::compress::bc6h
