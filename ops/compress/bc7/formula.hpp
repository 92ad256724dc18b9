#pragma once

// The BC7 encoder. For each block it ranks the layouts by an estimate of their error, fits the best few, fits the
// winner once more with greater care, and packs it.

#include "ops/compress/bc7/fit.hpp"
#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/line.hpp"
#include "ops/compress/bc7/packing.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/bc7/ranking.hpp"
#include "ops/compress/bc7/traits.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc7 {

/// What a level of quality spends its time on.
template <class F>
struct Effort {
  /// How many partitions are ranked.
  Index<F> partitions_of_two, partitions_of_three;
  /// How many layouts are fitted, up to the length of the list of Layouts. Without partitions a block may have only
  /// four.
  Index<F> trials;
  /// The search for each of those, and for the winner.
  Search<F> trial{}, winner{};
};

struct Encoder {
  template <class F>
  struct Settings {
    /// A sample times this is a byte.
    F scale;
    /// 1 if the fourth channel is alpha, and 0 if it is data like the others.
    F has_alpha;
    Effort<F> effort;
  };

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings) {
    const auto byte = [&](const F& sample) {
      const F scaled = sample * settings.scale;
      return nearest_whole(where(scaled > 0, min(scaled, full), 0));
    };
    return {byte(in.r), byte(in.g), byte(in.b), byte(in.a)};
  }

  template <class F>
  static BlockCode<F> encode(const Block<F>& block, const Settings<F>& settings, const Table<F>& table) {
    const Traits<F> traits = traits_of(block, settings.has_alpha);
    const Layout<F> layout{best_layout(block, traits, settings.effort, table), table};
    Packer<F> packer{layout};
    for (const Index<F> n : varying_range(layout.part_count(), most_subsets)) {
      const Part<F> part = layout.part(n);
      const Pins<F> pins = Pins<F>::of(part, traits);
      packer.put(block, part, pins, PartFitter<F>{block, part, pins}.fit(settings.effort.winner).ends);
    }
    return packer.code();
  }

private:
  template <class F>
  static Int<F> best_layout(const Block<F>& block, const Traits<F>& traits, const Effort<F>& effort,
                            const Table<F>& table) {
    Layouts<F> shortlist =
        Ranking<F>{block, traits, table}.shortlist(effort.partitions_of_two, effort.partitions_of_three);
    Int<F> best;
    F least_error = no_fit;
    for ([[maybe_unused]] const Index<F> trial : range(effort.trials)) {
      const Int<F> number = shortlist.take();
      const Layout<F> layout{number, table};
      F error = 0;
      // Nothing can beat a layout that is exact.
      for (const Index<F> n : varying_range(where(least_error > 0, layout.part_count(), 0), most_subsets)) {
        const Part<F> part = layout.part(n);
        const Pins<F> pins = Pins<F>::of(part, traits);
        error += PartFitter<F>{block, part, pins}.fit(effort.trial).error;
      }
      best = where(error < least_error, number, best);
      least_error = min(least_error, error);
    }
    return best;
  }
};

}  // namespace kiln::compress::bc7
