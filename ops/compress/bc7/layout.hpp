#pragma once

// A layout is a mode together with its partition, or with its rotation and index selection. It divides a block into one
// to three parts, each with a line of its own: either subsets of the texels, or three channels and the fourth.
// Blocks that are computed together may have different layouts, so everything here is a number and not a branch.

#include "formats/texture/blocks/bc7_modes.hpp"
#include "ops/compress/bc7/partitions.hpp"

#include <kiln/engine/formula_values.hpp>

#include <cstdint>

namespace kiln::compress::bc7 {

using io::bc7::Mode;

/// A layout's number holds its mode, and below that its variant: the bits that follow the mode in a block.
inline constexpr int variant_bits = 6, layout_bits = variant_bits + 3;

template <class Number>
Number layout_number(const Number& mode, const Number& variant) {
  return mode * (1 << variant_bits) + variant;
}

/// The channel that a rotation gives a line of its own is 1, and the others are 0.
template <class F>
Rgba<F> lone_channel(const Int<F>& rotation) {
  const auto one_if = [&](int value) { return where(rotation == value, F{1}, 0); };
  return {one_if(1), one_if(2), one_if(3), one_if(0)};
}

/// The texels and channels that share a line, and the bits that it has.
template <class F>
struct Part {
  /// Empty if the layout has fewer parts.
  Int<F> texels;
  /// 1 for each of its channels, and 0 for the others.
  Rgba<F> channels;
  /// Both parts of a mode with a lone channel are in subset 0.
  Int<F> subset;
  /// As in a Mode.
  Int<F> endpoint_bits, p_bits, index_bits;
  /// 1 if it takes the second of a block's two sets of indices, and otherwise 0.
  Int<F> index_set;
};

template <class F>
class Layout {
public:
  Layout(const Int<F>& number, const Table<F>& table)
      : mode_(number >> variant_bits), variant_(number & ((1 << variant_bits) - 1)), table_(table) {}

  const Int<F>& mode() const { return mode_; }
  const Int<F>& variant() const { return variant_; }

  /// A field of its Mode. The values of all eight modes fit into one word, which is quicker to read than a table.
  template <int Mode::*Field>
  Int<F> field() const {
    constexpr std::uint32_t values = [] {
      std::uint32_t word = 0;
      for (int mode = 0; mode < 8; ++mode) word |= static_cast<std::uint32_t>(io::bc7::modes[mode].*Field) << mode * 4;
      return word;
    }();
    return Int<F>{values} >> (mode_ << 2) & 15;
  }

  Int<F> rotation() const { return where(has_lone_channel(), variant_ & 3, 0); }
  Int<F> anchors() const { return partition_entry(column::anchors); }
  F part_count() const { return to_float(where(has_lone_channel(), 2, field<&Mode::subsets>())); }

  Part<F> part(const Int<F>& n) const {
    const auto is_lone = has_lone_channel() && n == 1;
    const Int<F> subset = where(is_lone, 0, n), texels = partition_entry(subset + column::texels);

    const Rgba<F> all{1, 1, 1, where(field<&Mode::alpha_bits>() > 0, F{1}, 0)};
    const Rgba<F> lone = where(has_lone_channel(), lone_channel<F>(rotation()), 0);
    const Int<F> selection = variant_ >> 2, index_set = where(has_lone_channel(), (n ^ selection) & 1, 0);
    return {.texels = texels,
            .channels = where(texels != 0, where(is_lone, lone, all - lone), 0),
            .subset = subset,
            .endpoint_bits = where(is_lone, field<&Mode::alpha_bits>(), field<&Mode::colour_bits>()),
            .p_bits = field<&Mode::p_bits_per_subset>(),
            .index_bits = where(index_set == 0, field<&Mode::index_bits>(), field<&Mode::second_index_bits>()),
            .index_set = index_set};
  }

private:
  auto has_lone_channel() const { return field<&Mode::rotation_bits>() > 0; }

  Int<F> partition_entry(const Int<F>& place) const {
    const Int<F> row = partition_row(field<&Mode::subsets>(), where(has_lone_channel(), 0, variant_));
    return to_int_in_range(table_[to_float(row + place)]);
  }

  Int<F> mode_, variant_;
  const Table<F>& table_;
};

}  // namespace kiln::compress::bc7
