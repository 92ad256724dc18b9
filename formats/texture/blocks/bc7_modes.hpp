#pragma once

// The eight ways in which a BC7 block can spend its 128 bits. From the lowest bit on, a block of mode n has:
//
//   - n zeros and a one;
//   - its partition, its rotation and its index selection;
//   - the red of both endpoints of each subset in turn, then their green, their blue and their alpha;
//   - the P-bits, each of which is one more bit, the lowest, for all channels of an endpoint;
//   - an index for each texel, and in modes 4 and 5 a second one for each.

#include <array>

namespace kiln::io::bc7 {

struct Mode {
  int subsets = 1, partition_bits = 0;
  /// A rotation of 1, 2 or 3 swaps alpha with red, green or blue after interpolation.
  int rotation_bits = 0;
  /// Colour takes the first indices and alpha the second, unless the index selection is 1, which swaps them.
  int selection_bits = 0;
  /// Of a channel of an endpoint, without its P-bit. A mode without bits for alpha is opaque.
  int colour_bits = 0, alpha_bits = 0;
  /// 0 for none, 1 if both endpoints of a subset share one, and 2 if each has its own.
  int p_bits_per_subset = 0;
  int index_bits = 0, second_index_bits = 0;
};

inline constexpr std::array<Mode, 8> modes{{
    {.subsets = 3, .partition_bits = 4, .colour_bits = 4, .p_bits_per_subset = 2, .index_bits = 3},
    {.subsets = 2, .partition_bits = 6, .colour_bits = 6, .p_bits_per_subset = 1, .index_bits = 3},
    {.subsets = 3, .partition_bits = 6, .colour_bits = 5, .index_bits = 2},
    {.subsets = 2, .partition_bits = 6, .colour_bits = 7, .p_bits_per_subset = 2, .index_bits = 2},
    {.rotation_bits = 2,
     .selection_bits = 1,
     .colour_bits = 5,
     .alpha_bits = 6,
     .index_bits = 2,
     .second_index_bits = 3},
    {.rotation_bits = 2, .colour_bits = 7, .alpha_bits = 8, .index_bits = 2, .second_index_bits = 2},
    {.colour_bits = 7, .alpha_bits = 7, .p_bits_per_subset = 2, .index_bits = 4},
    {.subsets = 2, .partition_bits = 6, .colour_bits = 5, .alpha_bits = 5, .p_bits_per_subset = 2, .index_bits = 2},
}};

}  // namespace kiln::io::bc7
