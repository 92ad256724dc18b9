#pragma once

// There are 285 layouts, and a full fit of each would take too long. So their errors are estimated from the way in
// which the texels of each part spread, and only the most promising are fitted.

#include "formats/texture/blocks/bc7_modes.hpp"
#include "ops/compress/bc7/estimates.hpp"
#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/bc7/traits.hpp"
#include "ops/compress/line_fit.hpp"
#include "ops/compress/shortlist.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>
#include <limits>

namespace kiln::compress::bc7 {

template <class F>
using Layouts = Shortlist<F, 12, layout_bits>;

/// Offers a block's layouts to a Shortlist.
template <class F>
class Ranking {
public:
  Ranking(const Block<F>& block, const Traits<F>& traits, const Table<F>& table)
      : block_(block), traits_(traits), table_(table) {
    for (const Index<F> i : each_texel<F>()) whole_.add(block[i]);
  }

  /// It considers the first so many partitions into two subsets, and into three.
  Layouts<F> shortlist(const Index<F>& partitions_of_two, const Index<F>& partitions_of_three) const {
    Layouts<F> list;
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
  void offer_rotation(Layouts<F>& list, const Int<F>& rotation, const std::array<Rgba<F>, 2>& errors) const {
    const Rgba<F> channel = lone_channel<F>(rotation), others = Rgba<F>{1, 1, 1, 1} - channel;
    const Symmetric<F> scatter = whole_.scatter().with(Symmetric<F>::of_products(others, others),
                                                       [](const F& entry, const F& kept) { return entry * kept; });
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
  void offer_partition(Layouts<F>& list, const Index<F>& subsets, const Index<F>& partition) const {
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
