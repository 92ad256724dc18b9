#pragma once

// Gives each texel its index between rounded endpoints. That tells their true error, and where they should move next.

#include "formats/texture/blocks/bptc.hpp"
#include "ops/compress/bc6h/fit.hpp"
#include "ops/compress/bc6h/levels.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/bc6h/texels.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln::compress::bc6h {

/// A queue of a block's 16 indices, in four bits each.
template <class F>
struct Indices {
  Uint<F> low, high;

  /// Adds an index at the back, and returns the one that this pushes out at the front.
  Int<F> push(const Int<F>& index) {
    Int<F> front{low & 15};
    low = low >> 4 | high << 28;
    high = high >> 4 | Uint<F>{index} << 28;
    return front;
  }
};

/// The colours between the endpoints of a subset.
template <class F>
class Palette {
public:
  struct Entry {
    F index, error;
    PerChannel<F> values;
  };

  Palette(const PerChannel<Ends<F>>& ends, const F& last_index, const Levels<F>& levels)
      : ends_(ends), last_index_(last_index), levels_(levels) {}

  /// How much of the second endpoint an index takes, from 0 to 1.
  F place_of(const F& index) const {
    constexpr float full = io::bptc::full_weight;
    return nearest_whole(index * (full / last_index_)) * (1 / full);
  }

  /// The index, with a fraction, of the nearest point on the line if the channels have these importances.
  F projection(const PerChannel<Sample<F>>& texel, const PerChannel<F>& importances) const {
    F along = 0, length = 0;
    for (int c = 0; c < channels; ++c) {
      const F step = ends_[c].second - ends_[c].first, counted = step * importances[c];
      along += (texel[c].level() - ends_[c].first) * counted;
      length += step * counted;
    }
    return clamp(where(length > 0, along / length, 0), 0, 1) * last_index_;
  }

  Entry entry(const F& index, const PerChannel<Sample<F>>& texel) const {
    // All of this is exact. The nudge makes a tie go up, as it does in a decoder.
    constexpr float nudge = 0.5f / io::bptc::full_weight;
    const F place = place_of(index);
    Entry entry{index};
    for (int c = 0; c < channels; ++c) {
      entry.values[c] = levels_.value_of(nearest_whole(mix(ends_[c].first, ends_[c].second, place) + nudge));
      entry.error += texel[c].error_of(entry.values[c]);
    }
    return entry;
  }

  /// The better of two entries, neither beyond `highest`. One is that at the `best` projection, which trusts dark
  /// channels to stay dark. The other is that at a projection which does not, or else the next nearest.
  Entry choose(const PerChannel<Sample<F>>& texel, const F& best, const F& highest) const {
    const F near = min(nearest_whole(best), highest), safe = nearest_whole(projection(texel, {1, 1, 1}));
    const F other = clamp(where(safe != near, safe, where(best < near, near - 1, near + 1)), 0, highest);
    Entry chosen = entry(near, texel);
    const Entry rival = entry(other, texel);
    const auto is_better = rival.error < chosen.error;
    chosen.index = where(is_better, rival.index, chosen.index);
    chosen.error = where(is_better, rival.error, chosen.error);
    for (int c = 0; c < channels; ++c) chosen.values[c] = where(is_better, rival.values[c], chosen.values[c]);
    return chosen;
  }

private:
  const PerChannel<Ends<F>>& ends_;
  const F& last_index_;
  const Levels<F>& levels_;
};

/// The outcome of trying some endpoints.
template <class F>
struct Outcome {
  Indices<F> indices{};
  F error{};
  /// Better endpoints for the same indices.
  PerLine<Wish<F>> wishes{};
};

template <class F>
Outcome<F> try_endpoints(const Texels<F>& texels, const Partition<F>& partition, const PerLine<Ends<F>>& ends) {
  const Levels<F>& levels = texels.levels();
  const F last_index = partition.last_index(), last_of_anchor = (last_index - 1) * 0.5f;
  Outcome<F> outcome;
  PerLine<ChannelFit<F>> fits{};
  std::array<F, most_subsets> anchor_projections{};

  for (const Index<F> i : each_texel<F>()) {
    const auto is_in_second = partition.is_in_second(i), is_anchor = partition.is_anchor(i);
    const PerChannel<Sample<F>> texel = texels.samples(i);
    PerChannel<Ends<F>> line;
    PerChannel<F> importances;
    for (int c = 0; c < channels; ++c) {
      line[c] = where(is_in_second, ends[1][c], ends[0][c]);
      importances[c] = texel[c].importance();
    }
    const Palette<F> palette{line, last_index, levels};
    const F projection = palette.projection(texel, importances);
    const auto entry = palette.choose(texel, projection, where(is_anchor, last_of_anchor, last_index));
    outcome.indices.push(to_int_in_range(entry.index));
    outcome.error += entry.error;

    anchor_projections[0] = where(is_anchor && !is_in_second, projection, anchor_projections[0]);
    anchor_projections[1] = where(is_anchor && is_in_second, projection, anchor_projections[1]);
    const F place = palette.place_of(entry.index);
    for (int c = 0; c < channels; ++c) {
      const Miss<F> miss = texel[c].miss_of(entry.values[c], levels);
      fits[0][c].add(place, miss.distance, where(is_in_second, 0, miss.importance));
      fits[1][c].add(place, miss.distance, where(is_in_second, miss.importance, 0));
    }
  }

  for (int subset = 0; subset < most_subsets; ++subset) {
    for (int c = 0; c < channels; ++c) {
      fits[subset][c].ends = ends[subset][c];
      const Ends<F> better = fits[subset][c].improved(pins_of(ends[subset]));
      outcome.wishes[subset][c] = Wish<F>::of({texels.clamped(better.first), texels.clamped(better.second)},
                                              fits[subset][c], 2 * anchor_projections[subset] > last_index);
    }
  }
  return outcome;
}

}  // namespace kiln::compress::bc6h
