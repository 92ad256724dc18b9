#pragma once

// Writes a block's bits, in the order that formats/texture/blocks/bc7_modes.hpp describes.

#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/line.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/block_bits.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln::compress::bc7 {

template <class F>
class Packer {
public:
  /// Writes the mode and its variant.
  explicit Packer(const Layout<F>& layout) : rotation_(layout.rotation()), anchors_(layout.anchors()) {
    code_[0] = Uint<F>{(layout.variant() << 1 | 1) << layout.mode()};

    const Int<F> subsets = layout.template field<&Mode::subsets>();
    endpoints_start_ = layout.mode() + 1 + layout.template field<&Mode::partition_bits>() +
                       layout.template field<&Mode::rotation_bits>() + layout.template field<&Mode::selection_bits>();
    channel_length_ = 2 * subsets * layout.template field<&Mode::colour_bits>();
    p_bits_start_ = endpoints_start_ + 3 * channel_length_ + 2 * subsets * layout.template field<&Mode::alpha_bits>();
    indices_start_ = p_bits_start_ + subsets * layout.template field<&Mode::p_bits_per_subset>();
    first_set_length_ = block_pixels * layout.template field<&Mode::index_bits>() - subsets;
  }

  /// Writes a part's endpoints and indices.
  void put(const Block<F>& block, const Part<F>& part, const Pins<F>& pins, const Endpoints<F>& ends) {
    const Palette<F> palette{ends, part, pins};
    const auto index_of = [&](const Index<F>& i) { return palette.index_of(block[i] * part.channels); };

    // The anchor's index must lie in the lower half. If it does not, the line is stored backwards.
    F anchor_index = 0;
    for (const Index<F> i : each_texel<F>()) {
      anchor_index = where(holds<F>(anchors_ & part.texels, i), index_of(i), anchor_index);
    }
    const auto is_backwards = 2 * anchor_index > palette.last_index();
    put_endpoints(part, where(is_backwards, Endpoints<F>{ends.second, ends.first}, ends));

    Int<F> position = indices_start_ + part.index_set * first_set_length_;
    for (const Index<F> i : each_texel<F>()) {
      const F forwards = index_of(i), index = where(is_backwards, palette.last_index() - forwards, forwards);
      put_bits<F>(code_, position, where(holds<F>(part.texels, i), to_int_in_range(index), 0));
      position += part.index_bits - (anchors_ >> i & 1);
    }
  }

  const BlockCode<F>& code() const { return code_; }

private:
  /// An endpoint's bytes in the order in which they are stored, with the lone channel in the place of alpha.
  std::array<Int<F>, 4> stored_order(const Rgba<F>& end) const {
    const Rgba<F> lone = lone_channel<F>(rotation_);
    const auto swapped = [&](const F& is_lone, const F& own) {
      return to_int_in_range(where(is_lone > 0, end.a, own));
    };
    return {swapped(lone.r, end.r), swapped(lone.g, end.g), swapped(lone.b, end.b), to_int_in_range(dot(end, lone))};
  }

  /// The channels that a part lacks are 0, so they leave the bits of the other parts alone.
  void put_endpoints(const Part<F>& part, const Endpoints<F>& ends) {
    const std::array<Int<F>, 4> first = stored_order(ends.first), second = stored_order(ends.second);
    const Int<F>& bits = part.endpoint_bits;
    const Int<F> dropped = 8 - bits;
    Int<F> position = endpoints_start_ + 2 * part.subset * bits;
    for (int channel = 0; channel < 4; ++channel) {
      put_bits<F>(code_, position, first[channel] >> dropped | second[channel] >> dropped << bits);
      position += channel_length_;
    }
    const Int<F> both = (first[0] >> (dropped - 1) & 1) | (second[0] >> (dropped - 1) & 1) << 1;
    put_bits<F>(code_, p_bits_start_ + part.subset * part.p_bits, both & ((Int<F>{1} << part.p_bits) - 1));
  }

  Int<F> rotation_, anchors_;
  /// Positions and lengths in bits.
  Int<F> endpoints_start_, channel_length_, p_bits_start_, indices_start_, first_set_length_;
  BlockCode<F> code_;
};

}  // namespace kiln::compress::bc7
