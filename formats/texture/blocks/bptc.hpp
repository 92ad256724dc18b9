#pragma once

// What BC6H and BC7 share, which the Khronos Data Format Specification calls BPTC. A partition divides the 16 texels of
// a block, counted along the rows from the top left, into one to three subsets. Each subset has two endpoints, and each
// texel has an index, which picks a colour on the line between them.

#include <array>
#include <cstdint>
#include <string_view>

namespace kiln::io::bptc {

/// BC6H uses only the first half of them.
inline constexpr int partition_count = 64;

/// The subset of each texel, for each partition into two.
inline constexpr std::array<std::string_view, partition_count> partitions_of_two{
    "0011001100110011", "0001000100010001", "0111011101110111", "0001001100110111",  //
    "0000000100010011", "0011011101111111", "0001001101111111", "0000000100110111",  //
    "0000000000010011", "0011011111111111", "0000000101111111", "0000000000010111",  //
    "0001011111111111", "0000000011111111", "0000111111111111", "0000000000001111",  //
    "0000100011101111", "0111000100000000", "0000000010001110", "0111001100010000",  //
    "0011000100000000", "0000100011001110", "0000000010001100", "0111001100110001",  //
    "0011000100010000", "0000100010001100", "0110011001100110", "0011011001101100",  //
    "0001011111101000", "0000111111110000", "0111000110001110", "0011100110011100",  //
    "0101010101010101", "0000111100001111", "0101101001011010", "0011001111001100",  //
    "0011110000111100", "0101010110101010", "0110100101101001", "0101101010100101",  //
    "0111001111001110", "0001001111001000", "0011001001001100", "0011101111011100",  //
    "0110100110010110", "0011110011000011", "0110011010011001", "0000011001100000",  //
    "0100111001000000", "0010011100100000", "0000001001110010", "0000010011100100",  //
    "0110110010010011", "0011011011001001", "0110001110011100", "0011100111000110",  //
    "0110110011001001", "0110001100111001", "0111111010000001", "0001100011100111",  //
    "0000111100110011", "0011001111110000", "0010001011101110", "0100010001110111",
};

/// The same for each partition into three.
inline constexpr std::array<std::string_view, partition_count> partitions_of_three{
    "0011001102212222", "0001001122112221", "0000200122112211", "0222002200110111",  //
    "0000000011221122", "0011001100220022", "0022002211111111", "0011001122112211",  //
    "0000000011112222", "0000111111112222", "0000111122222222", "0012001200120012",  //
    "0112011201120112", "0122012201220122", "0011011211221222", "0011200122002220",  //
    "0001001101121122", "0111001120012200", "0000112211221122", "0022002200221111",  //
    "0111011102220222", "0001000122212221", "0000001101220122", "0000110022102210",  //
    "0122012200110000", "0012001211222222", "0110122112210110", "0000011012211221",  //
    "0022110211020022", "0110011020022222", "0011012201220011", "0000200022112221",  //
    "0000000211221222", "0222002200120011", "0011001200220222", "0120012001200120",  //
    "0000111122220000", "0120120120120120", "0120201212010120", "0011220011220011",  //
    "0011112222000011", "0101010122222222", "0000000021212121", "0022112200221122",  //
    "0022001100220011", "0220122102201221", "0101222222220101", "0000212121212121",  //
    "0101010101012222", "0222011102220111", "0002111200021112", "0000211221122112",  //
    "0222011101110222", "0002111211120002", "0110011001102222", "0000000021122112",  //
    "0110011022222222", "0022001100110022", "0022112211220022", "0000000000002112",  //
    "0002000100020001", "0222122202221222", "0101222222222222", "0111201122012220",
};

inline constexpr std::array<std::uint8_t, partition_count> second_anchors_of_two{
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,  //
    15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,   //
    15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,   //
    6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15,
};

inline constexpr std::array<std::uint8_t, partition_count> second_anchors_of_three{
    3, 3,  15, 15, 8, 3,  15, 15, 8,  8,  6,  6,  6,  5,  3,  3,   //
    3, 3,  8,  15, 3, 3,  6,  10, 5,  8,  8,  6,  8,  5,  15, 15,  //
    8, 15, 3,  5,  6, 10, 8,  15, 15, 3,  15, 5,  15, 15, 15, 15,  //
    3, 15, 5,  5,  5, 8,  5,  10, 5,  10, 8,  13, 15, 12, 3,  3,
};

inline constexpr std::array<std::uint8_t, partition_count> third_anchors_of_three{
    15, 8, 8,  3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  //
    15, 8, 15, 3,  15, 8,  15, 8,  3,  15, 6,  10, 15, 15, 10, 8,  //
    15, 3, 15, 10, 10, 8,  9,  10, 6,  15, 8,  15, 3,  6,  6,  8,  //
    15, 3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8,
};

/// The subset that a texel belongs to, in a block that has so many.
constexpr int subset_of(int subsets, int partition, int texel) {
  if (subsets == 1) return 0;
  return (subsets == 2 ? partitions_of_two : partitions_of_three)[partition][texel] - '0';
}

/// The anchor of a subset is the texel whose index is stored without its highest bit, which must be 0.
constexpr int anchor_of(int subsets, int partition, int subset) {
  if (subset == 0) return 0;
  if (subsets == 2) return second_anchors_of_two[partition];
  return (subset == 1 ? second_anchors_of_three : third_anchors_of_three)[partition];
}

/// Weights are in 64ths.
inline constexpr int weight_bits = 6, full_weight = 1 << weight_bits;

/// The weights for indices of 2, 3 and 4 bits. Each is the nearest to `64 * index / greatest index`.
inline constexpr std::array<std::array<std::uint8_t, 16>, 3> weights{{
    {0, 21, 43, 64},
    {0, 9, 18, 27, 37, 46, 55, 64},
    {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
}};

/// How much of the second endpoint an index takes.
constexpr int weight_of(int index_bits, int index) { return weights[index_bits - 2][index]; }

constexpr int interpolate(int first, int second, int weight) {
  return ((full_weight - weight) * first + weight * second + full_weight / 2) >> weight_bits;
}

}  // namespace kiln::io::bptc
