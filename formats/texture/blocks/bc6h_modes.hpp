#pragma once

// The fourteen ways in which a BC6H block can spend its 128 bits. From the lowest bit on, a block has the number of its
// mode, the bits of its endpoints in the mode's own order, a partition if it has two subsets, and an index for each
// texel. An endpoint's channel is an integer that grows as the bits of a half float do, so roughly as a logarithm.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace kiln::io::bc6h {

/// Bits that lie together in a block, and in the same order in one channel of one endpoint.
struct BitRun {
  /// Endpoints 0 and 1 are those of the first subset, and 2 and 3 those of the second.
  std::uint8_t endpoint = 0, channel = 0;
  /// Which bits of the channel they are.
  std::uint8_t lowest_bit = 0, bits = 0;
};

/// The runs that follow the number of a mode.
class Layout {
public:
  /// "G2:4" is bit 4 of the green of endpoint 2, and "R0:0-9" are bits 0 to 9 of the red of endpoint 0, in this order.
  /// "R0:15-10" lie the other way round, so each of them becomes a run.
  consteval explicit Layout(std::string_view text) {
    const auto take = [&](std::string_view letters) {
      const std::size_t found = text.empty() ? std::string_view::npos : letters.find(text.front());
      if (found != std::string_view::npos) text.remove_prefix(1);
      return static_cast<int>(found);
    };
    const auto take_number = [&] {
      int number = 0;
      for (int digit = take("0123456789"); digit >= 0; digit = take("0123456789")) number = 10 * number + digit;
      return number;
    };
    while (!text.empty()) {
      const int channel = take("RGB"), endpoint = take_number();
      take(":");
      const int first = take_number(), last = take("-") == 0 ? take_number() : first;
      take(" ");
      if (first < last) {
        add(endpoint, channel, first, last - first + 1);
      } else {
        for (int bit = first; bit >= last; --bit) add(endpoint, channel, bit, 1);
      }
    }
  }

  constexpr std::span<const BitRun> runs() const { return std::span{runs_}.first(count_); }

private:
  constexpr void add(std::uint8_t endpoint, std::uint8_t channel, std::uint8_t lowest_bit, std::uint8_t bits) {
    runs_[count_++] = {endpoint, channel, lowest_bit, bits};
  }

  std::array<BitRun, 24> runs_{};
  std::size_t count_ = 0;
};

struct Mode {
  /// What the block's lowest bits hold.
  int number;
  int subsets;
  /// The precision of every channel of every endpoint.
  int endpoint_bits;
  /// How many bits are stored of the red, green and blue of each endpoint after the first.
  std::array<int, 3> delta_bits;
  Layout layout;

  /// Whether the endpoints after the first are stored as signed differences from it, which wrap around.
  constexpr bool has_deltas() const { return delta_bits[0] < endpoint_bits; }
  constexpr int number_bits() const { return number < 2 ? 2 : 5; }
  constexpr int partition_bits() const { return subsets == 2 ? 5 : 0; }
  constexpr int index_bits() const { return subsets == 2 ? 3 : 4; }
};

/// In the order of the specification. Microsoft's documentation counts them from 1.
// clang-format off
inline constexpr std::array<Mode, 14> modes{{
    {0, 2, 10, {5, 5, 5}, Layout{"G2:4 B2:4 B3:4 R0:0-9 G0:0-9 B0:0-9 R1:0-4 G3:4 G2:0-3 G1:0-4 B3:0 G3:0-3 B1:0-4 "
                                 "B3:1 B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3"}},
    {1, 2, 7, {6, 6, 6}, Layout{"G2:5 G3:4-5 R0:0-6 B3:0-1 B2:4 G0:0-6 B2:5 B3:2 G2:4 B0:0-6 B3:3 B3:5-4 R1:0-5 "
                                "G2:0-3 G1:0-5 G3:0-3 B1:0-5 B2:0-3 R2:0-5 R3:0-5"}},
    {2, 2, 11, {5, 4, 4}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-4 R0:10 G2:0-3 G1:0-3 G0:10 B3:0 G3:0-3 B1:0-3 B0:10 "
                                 "B3:1 B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3"}},
    {6, 2, 11, {4, 5, 4}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-3 R0:10 G3:4 G2:0-3 G1:0-4 G0:10 G3:0-3 B1:0-3 B0:10 "
                                 "B3:1 B2:0-3 R2:0-3 B3:0 B3:2 R3:0-3 G2:4 B3:3"}},
    {10, 2, 11, {4, 4, 5}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-3 R0:10 B2:4 G2:0-3 G1:0-3 G0:10 B3:0 G3:0-3 B1:0-4 "
                                  "B0:10 B2:0-3 R2:0-3 B3:1-2 R3:0-3 B3:4-3"}},
    {14, 2, 9, {5, 5, 5}, Layout{"R0:0-8 B2:4 G0:0-8 G2:4 B0:0-8 B3:4 R1:0-4 G3:4 G2:0-3 G1:0-4 B3:0 G3:0-3 B1:0-4 "
                                 "B3:1 B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3"}},
    {18, 2, 8, {6, 5, 5}, Layout{"R0:0-7 G3:4 B2:4 G0:0-7 B3:2 G2:4 B0:0-7 B3:3-4 R1:0-5 G2:0-3 G1:0-4 B3:0 G3:0-3 "
                                 "B1:0-4 B3:1 B2:0-3 R2:0-5 R3:0-5"}},
    {22, 2, 8, {5, 6, 5}, Layout{"R0:0-7 B3:0 B2:4 G0:0-7 G2:5-4 B0:0-7 G3:5 B3:4 R1:0-4 G3:4 G2:0-3 G1:0-5 G3:0-3 "
                                 "B1:0-4 B3:1 B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3"}},
    {26, 2, 8, {5, 5, 6}, Layout{"R0:0-7 B3:1 B2:4 G0:0-7 B2:5 G2:4 B0:0-7 B3:5-4 R1:0-4 G3:4 G2:0-3 G1:0-4 B3:0 "
                                 "G3:0-3 B1:0-5 B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3"}},
    {30, 2, 6, {6, 6, 6}, Layout{"R0:0-5 G3:4 B3:0-1 B2:4 G0:0-5 G2:5 B2:5 B3:2 G2:4 B0:0-5 G3:5 B3:3 B3:5-4 R1:0-5 "
                                 "G2:0-3 G1:0-5 G3:0-3 B1:0-5 B2:0-3 R2:0-5 R3:0-5"}},
    {3, 1, 10, {10, 10, 10}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-9 G1:0-9 B1:0-9"}},
    {7, 1, 11, {9, 9, 9}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-8 R0:10 G1:0-8 G0:10 B1:0-8 B0:10"}},
    {11, 1, 12, {8, 8, 8}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-7 R0:11-10 G1:0-7 G0:11-10 B1:0-7 B0:11-10"}},
    {15, 1, 16, {4, 4, 4}, Layout{"R0:0-9 G0:0-9 B0:0-9 R1:0-3 R0:15-10 G1:0-3 G0:15-10 B1:0-3 B0:15-10"}},
}};
// clang-format on

/// Stretches a channel of an endpoint to the 16 bits in which it is interpolated. They include the sign, if it has one.
constexpr int unquantise(int value, int endpoint_bits, bool is_signed) {
  if (endpoint_bits == 16 || value == 0) return value;
  const int size = std::max(value, -value), sign_bits = is_signed ? 1 : 0;
  const int greatest = (1 << (endpoint_bits - sign_bits)) - 1;
  const int stretched = size >= greatest ? 0xffff >> sign_bits : (2 * size + 1) << (15 - endpoint_bits);
  return value < 0 ? -stretched : stretched;
}

/// The bits of the half float that an interpolated value stands for. The factor makes the greatest one 65504.
constexpr int half_of(int value, bool is_signed) {
  constexpr int sign_bit = 0x8000;
  if (!is_signed) return value * 31 / 64;
  return value < 0 ? sign_bit | (-value * 31 / 32) : value * 31 / 32;
}

}  // namespace kiln::io::bc6h
