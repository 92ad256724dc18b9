#pragma once

// The shape of a texture compressor: a formula that turns each block of 4 by 4 pixels into a few 32-bit words.

#include <kiln/engine/stencil_op.hpp>

#include <array>
#include <vector>

namespace kiln {

inline constexpr int block_side = 4, block_pixels = block_side * block_side;

/// The input of a block formula. F then stands for many blocks, rather than many pixels.
template <class F>
class Block {
public:
  explicit Block(const Window<Rgba<F>>& pixels) : pixels_(pixels) {}

  /// One of its 16 pixels, which are counted along the rows from the top left. A block that hangs over the side of the
  /// image repeats the columns or rows that it has.
  Rgba<F> operator[](const Index<F>& index) const { return pixels_(index, 0); }

private:
  Window<Rgba<F>> pixels_;
};

/// What a block becomes. The first word holds the lowest bits.
template <class F>
using BlockCode = std::array<Uint<F>, 4>;

/// A block formula's arithmetic. Only `block_formula_of` makes one, and only the engine reads its fields.
struct BlockFormula {
  Formula pixel;
  StencilFormula encode;
};

namespace detail {

/// `Op::encode` as a stencil, whose window is the block and whose result holds the bits of the code.
template <class Op>
struct BlockStencil {
  template <class F>
  static Rgba<F> pixel(const Window<Rgba<F>>& pixels, const typename Op::template Settings<F>& settings,
                       const Table<F>& table) {
    const BlockCode<F> code = Op::encode(Block<F>{pixels}, settings, table);
    return {from_bits(code[0]), from_bits(code[1]), from_bits(code[2]), from_bits(code[3])};
  }
};

}  // namespace detail

/// Compiles the block formula of `Op`, which has these three members:
///
///     template <class F> struct Settings;     // its constants, as `constants_of` describes
///     template <class F> static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings);
///     template <class F> static BlockCode<F> encode(const Block<F>& block, const Settings<F>& settings,
///                                                   const Table<F>& table);
///
/// Each pixel of the input goes through `pixel` once, to be scaled or clamped. `encode` sees the results.
template <class Op>
const BlockFormula& block_formula_of() {
  using Encode = detail::BlockStencil<Op>;
  static const BlockFormula formula{
      formula_of<Op>(),
      {detail::traced_code<Encode>(), detail::AtEachLevel<detail::RowLoop<Encode>, StencilFormula::Span>::all}};
  return formula;
}

/// What a block formula is applied to.
struct BlockLayout {
  /// It must be bounded. The blocks lie side by side from the corner of its bounds, in each slice.
  Reading input;
  /// How many of the code's words are kept, from 1 to 4.
  int words = 4;
  /// The floats of the formula's `Settings`, and the entries of its Table, if it reads any.
  std::vector<float> constants{}, table{};
  /// Roughly how many arithmetic operations one block takes.
  double work = 1000;
};

/// Adds a block formula to a node. The result is data of type u32, with a pixel for each block and a channel for each
/// word. Its x and y start at 0, and it has the input's slices.
KILN_API Wire add_blocks(Expansion& node, const BlockFormula& formula, BlockLayout layout);

}  // namespace kiln
