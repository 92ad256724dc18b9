#pragma once

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

namespace kiln::compress {

/// Writes a field into a block's code, from bit `position` on, where the code still has zeros. The position may differ
/// from block to block, and the field may straddle two words. Bits past the end of the code are dropped.
template <class F>
void put_bits(BlockCode<F>& code, const Int<F>& position, const Int<F>& field) {
  const Int<F> word = position >> 5;
  // Shifts count modulo 32, so a single shift could not give an empty upper part.
  const Uint<F> lower = Uint<F>{field} << Uint<F>{position}, upper = Uint<F>{field} >> 1 >> Uint<F>{~position};
  for (int n = 0; n < 4; ++n) code[n] |= where(word == n, lower, where(word == n - 1, upper, Uint<F>{0}));
}

}  // namespace kiln::compress
