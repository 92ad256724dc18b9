#pragma once

// The BC6H encoder. For each block it fits one line to all texels, and two lines to each of the most promising
// partitions. It refines the best of those fits, and packs it.

#include "ops/compress/bc6h/fit.hpp"
#include "ops/compress/bc6h/indices.hpp"
#include "ops/compress/bc6h/levels.hpp"
#include "ops/compress/bc6h/packing.hpp"
#include "ops/compress/bc6h/ranking.hpp"
#include "ops/compress/bc6h/rounding.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/bc6h/texels.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc6h {

/// What a level of quality spends its time on. A round is one rounding of the endpoints and one choice of indices.
template <class F>
struct Effort {
  /// How many partitions are fitted, up to the length of the list of Partitions.
  Index<F> partitions;
  /// The rounds for each fit, and those that the best fit gets afterwards.
  Index<F> rounds, final_rounds;
};

/// The search for one block's code. It holds the best that has been tried so far.
template <class F>
class Search {
public:
  Search(const Texels<F>& texels, const Table<F>& table) : texels_(texels), table_(table) {}

  /// The stages share one loop, so that the code of a round exists only once.
  void run(const Effort<F>& effort) {
    Partitions<F> ranked;
    for (const Index<F> stage : range(effort.partitions + 2)) {
      // Stage 0 is undivided, each of the next takes a partition, and the last goes on with the best.
      const auto is_last = F(stage) > F(effort.partitions);
      const auto is_divided = F(stage) > 0 && !is_last;
      const auto takes_part = outcome_.error > where(is_divided, F{good_enough}, 0);

      only_if(flag(takes_part && is_divided && F(stage) == 1), [&] { ranked = rank_partitions(texels_, table_); });
      only_if(flag(takes_part), [&] {
        const F next = to_float(ranked.take());
        const Partition<F> partition{where(is_divided, next, partition_), table_};
        PerLine<Wish<F>> wishes = outcome_.wishes;
        only_if(flag(!is_last), [&] { wishes = first_wishes(texels_, partition, flag(is_divided) + 1); });
        const Index<F> rounds = effort.rounds + flag(is_last) * (effort.final_rounds - effort.rounds);
        for ([[maybe_unused]] const Index<F> round : range(rounds)) try_round(partition, wishes, takes_part);
      });
    }
  }

  BlockCode<F> code() const {
    return Packer<F>{rounded_, Partition<F>{partition_, table_}, outcome_.indices, table_}.code();
  }

private:
  /// Two subsets have coarser endpoints, and hardly ever improve on this error, which is 0.6% in each sample.
  static constexpr float good_enough = 0.002f;

  /// 1 if any of the blocks that are computed together passes a test, and otherwise 0.
  static Index<F> flag(const typename F::Mask& test) { return most_of(where(test, F{1}, 0), 1); }

  /// Tries the wishes, keeps the result where it is the best so far, and replaces them with the next.
  void try_round(const Partition<F>& partition, PerLine<Wish<F>>& wishes, const typename F::Mask& takes_part) {
    const F subsets = partition.subsets();
    const Index<F> first_mode = (1 - flag(subsets > 1)) * divided_mode_count;
    const Index<F> end_mode = flag(subsets == 1) * (mode_count - divided_mode_count) + divided_mode_count;
    const Rounded<F> rounded = Rounder<F>{texels_, wishes, table_}.best(first_mode, end_mode, subsets);
    const Outcome<F> outcome = try_endpoints(texels_, partition, rounded.ends);
    wishes = outcome.wishes;

    const auto is_better = takes_part && outcome.error < outcome_.error;
    partition_ = where(is_better, partition.number(), partition_);
    rounded_.mode = where(is_better, rounded.mode, rounded_.mode);
    copy_where(is_better, rounded.ends, rounded_.ends);
    outcome_.indices = {where(is_better, outcome.indices.low, outcome_.indices.low),
                        where(is_better, outcome.indices.high, outcome_.indices.high)};
    outcome_.error = where(is_better, outcome.error, outcome_.error);
    copy_where(is_better, outcome.wishes, outcome_.wishes);
  }

  const Texels<F>& texels_;
  const Table<F>& table_;
  F partition_ = undivided;
  Rounded<F> rounded_;
  Outcome<F> outcome_{.error = huge};
};

struct Encoder {
  template <class F>
  struct Settings {
    /// A sample times this is the value to store.
    F scale;
    /// 1 if the texture is signed, and otherwise 0.
    F sign_bits;
    Effort<F> effort;
  };

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings) {
    return levels_of(in * settings.scale, Levels<F>{settings.sign_bits});
  }

  template <class F>
  static BlockCode<F> encode(const Block<F>& block, const Settings<F>& settings, const Table<F>& table) {
    const Texels<F> texels{block, Levels<F>{settings.sign_bits}};
    Search<F> search{texels, table};
    search.run(settings.effort);
    return search.code();
  }
};

}  // namespace kiln::compress::bc6h
