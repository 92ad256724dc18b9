#pragma once

// There are 285 layouts, and a full fit of each would take too long. So their errors are estimated from the way in
// which the texels of each part spread, and only the most promising are fitted.

#include "formats/texture/blocks/bc7_modes.hpp"
#include "formats/texture/blocks/bptc.hpp"
#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/bc7/traits.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>
#include <limits>

namespace kiln::compress::bc7 {

/// The layouts with the least estimates so far, in order.
template <class F>
class Shortlist {
public:
  static constexpr int length = 12;

  Shortlist() { entries_.fill(std::numeric_limits<int>::max()); }

  /// The estimate must not be negative.
  void offer(const Int<F>& layout, const F& estimate) {
    // The bits of such floats sort as the floats do. The layout takes the place of the least significant.
    Int<F> entry = (Int<F>{bits_of(estimate)} & ~layout_mask) | layout;
    for (Int<F>& held : entries_) {
      const Int<F> lesser = min(held, entry);
      entry = max(held, entry);
      held = lesser;
    }
  }

  /// Removes the best layout and returns it.
  Int<F> take() {
    const Int<F> best = entries_[0];
    for (int place = 1; place < length; ++place) entries_[place - 1] = entries_[place];
    return best & layout_mask;
  }

private:
  static constexpr int layout_mask = (1 << layout_bits) - 1;

  std::array<Int<F>, length> entries_;
};

// The factors in the next two functions were found by trial on photographs. Half or twice as much costs under 0.1 dB.

/// The share of the spread along a line that its indices fail to express.
constexpr float index_loss(int index_bits) {
  constexpr float factor = 0.5f;
  const float steps = (1 << index_bits) - 1;
  return factor / (steps * steps);
}

/// The error that rounded endpoints add to one channel of a block.
constexpr float endpoint_loss(int bits, int p_bits = 0) {
  constexpr float factor = 0.7f, factor_with_p_bits = 0.5f;
  const float step = 1 << (8 - bits);
  return (p_bits > 0 ? factor_with_p_bits : factor) * step * step;
}

/// The estimate for a mode whose lines hold all channels, from the sum of the spreads of its subsets.
template <int Number, class F>
F estimate_for(const Spread<F>& spread) {
  constexpr Mode mode = io::bc7::modes[Number];
  constexpr int channels = mode.alpha_bits > 0 ? 4 : 3;
  return spread.across + spread.along * index_loss(mode.index_bits) +
         channels * endpoint_loss(mode.colour_bits, mode.p_bits_per_subset);
}

/// The error of each channel if it has a line of its own, from its least value to its greatest, with indices of 2 bits
/// and of 3. This is measured rather than estimated, because a lone channel is often a mask, which loses nothing.
template <class F>
std::array<Rgba<F>, 2> lone_errors(const Block<F>& block) {
  Rgba<F> least = block[0], greatest = least;
  for (const Index<F> i : each_texel<F>()) {
    least = min(least, block[i]);
    greatest = max(greatest, block[i]);
  }
  const Rgba<F> extent = max(greatest - least, 1), scale = Rgba<F>{1, 1, 1, 1} / extent;
  const auto error_with = [&](float steps) {
    Rgba<F> sum{};
    for (const Index<F> i : each_texel<F>()) {
      const Rgba<F> index = (block[i] - least) * (scale * steps), miss = index - nearest_whole(index);
      sum += miss * miss;
    }
    return sum * extent * extent * (1 / (steps * steps));
  };
  return {error_with(3), error_with(7)};
}

/// The estimate for a mode with a lone channel, from the spread of the other three and the errors of that one.
template <int Number, int Selection, class F>
F estimate_for(const Spread<F>& three, const std::array<F, 2>& lone) {
  constexpr Mode mode = io::bc7::modes[Number];
  constexpr std::array index_bits{mode.index_bits, mode.second_index_bits};
  return three.across + three.along * index_loss(index_bits[Selection]) + 3 * endpoint_loss(mode.colour_bits) +
         lone[index_bits[1 - Selection] - 2] + endpoint_loss(mode.alpha_bits);
}

template <class F>
class Ranking {
public:
  Ranking(const Block<F>& block, const Traits<F>& traits, const Table<F>& table)
      : block_(block), traits_(traits), table_(table) {
    for (const Index<F> i : each_texel<F>()) whole_.add(block[i]);
  }

  /// It considers the first so many partitions into two subsets, and into three.
  Shortlist<F> shortlist(const Index<F>& partitions_of_two, const Index<F>& partitions_of_three) const {
    Shortlist<F> list;
    list.offer(layout_number(6, 0), estimate_for<6>(spread_of(whole_.scatter(), whole_.count)));
    const std::array<Rgba<F>, 2> errors = lone_errors(block_);
    for (const Index<F> rotation : range(Index<F>{4})) offer_rotation(list, rotation, errors);
    // The modes with three subsets have no alpha.
    const Index<F> most = most_of(where(traits_.opaque == all_texels, F{most_subsets}, 2), most_subsets);
    for (const Index<F> subsets : range(Index<F>{2}, most + 1)) {
      const Index<F> count = (3 - subsets) * partitions_of_two + (subsets - 2) * partitions_of_three;
      for (const Index<F> partition : range(count)) offer_partition(list, subsets, partition);
    }
    return list;
  }

private:
  /// The estimate of a layout that the block cannot have.
  static constexpr float unfit = std::numeric_limits<float>::max();

  /// Offers modes 4 and 5.
  void offer_rotation(Shortlist<F>& list, const Int<F>& rotation, const std::array<Rgba<F>, 2>& errors) const {
    const Rgba<F> channel = lone_channel<F>(rotation), others = Rgba<F>{1, 1, 1, 1} - channel;
    const Symmetric<F> all = whole_.scatter();
    const Symmetric<F> scatter =
        all.with(Symmetric<F>::of_products(others, others), [](const F& entry, const F& kept) { return entry * kept; });
    const Spread<F> three = spread_of(scatter, whole_.count);
    const std::array<F, 2> lone{dot(errors[0], channel), dot(errors[1], channel)};

    // Grey would take on a tint if one of its channels had a line of its own.
    const auto tints = traits_.grey == all_texels && rotation != 0;
    const auto offer = [&](int mode, int selection, const F& estimate) {
      list.offer(rotation + layout_number(mode, selection << 2), where(tints, unfit, estimate));
    };
    offer(4, 0, estimate_for<4, 0>(three, lone));
    offer(4, 1, estimate_for<4, 1>(three, lone));
    // Mode 5 stores any flat block exactly, and black beside white too. The estimates, which take texels to be spread
    // evenly along their line, cannot see that.
    offer(5, 0, where(traits_.in_two_colours == all_texels && rotation == 0, 0, estimate_for<5, 0>(three, lone)));
  }

  /// Offers modes 1, 3 and 7 for two subsets, and modes 0 and 2 for three. Of these only mode 7 has alpha.
  void offer_partition(Shortlist<F>& list, const Index<F>& subsets, const Index<F>& partition) const {
    const Spread<F> spread = spread_of_subsets(subsets, partition);
    const auto is_opaque = traits_.opaque == all_texels;
    const auto offer = [&](const Int<F>& mode, const F& estimate) {
      list.offer(layout_number<Int<F>>(mode, partition), estimate);
    };
    only_if(3 - subsets, [&] {
      offer(1, where(is_opaque, estimate_for<1>(spread), unfit));
      offer(where(is_opaque, Int<F>{3}, 7), where(is_opaque, estimate_for<3>(spread), estimate_for<7>(spread)));
    });
    only_if(subsets - 2, [&] {
      const auto is_in_mode_0 = Int<F>(partition) < (1 << io::bc7::modes[0].partition_bits);
      offer(0, where(is_opaque && is_in_mode_0, estimate_for<0>(spread), unfit));
      offer(2, where(is_opaque, estimate_for<2>(spread), unfit));
    });
  }

  /// The moments of the largest subset are what the others leave of the whole.
  Spread<F> spread_of_subsets(const Index<F>& subsets, const Index<F>& partition) const {
    const Index<F> row = partition_row(subsets, partition);
    Spread<F> sum{};
    const auto add = [&](const Moments<F>& moments) {
      const Spread<F> spread = spread_of(moments.scatter(), moments.count);
      sum = {sum.along + spread.along, sum.across + spread.across};
    };
    Moments<F> rest = whole_;
    for (const Index<F> subset : range(subsets - 1)) {
      const Index<F> start = row + column::starts + subset;
      Moments<F> moments;
      for (const Index<F> place : range(table_.index_at(start), table_.index_at(start + 1))) {
        moments.add(block_[table_.index_at(row + column::list + place)]);
      }
      add(moments);
      rest = rest.without(moments);
    }
    add(rest);
    return sum;
  }

  const Block<F>& block_;
  const Traits<F>& traits_;
  const Table<F>& table_;
  Moments<F> whole_;
};

}  // namespace kiln::compress::bc7
