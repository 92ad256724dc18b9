#include "formats/texture/blocks/decode.hpp"

#include "formats/texture/blocks/bc6h_modes.hpp"
#include "formats/texture/blocks/bc7_modes.hpp"
#include "formats/texture/blocks/bptc.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <utility>

namespace kiln::io {
namespace {

using Channels = DecodedBlock::value_type;

constexpr int texel_count = std::tuple_size_v<DecodedBlock>;
constexpr int alpha_channel = 3, opaque = 255;

/// Takes the fields of a block one after another, from its lowest bit on.
class BitReader {
public:
  explicit BitReader(std::span<const std::byte> block) {
    std::memcpy(&low_, block.data(), sizeof low_);
    if (block.size() > sizeof low_) std::memcpy(&high_, &block[sizeof low_], sizeof high_);
  }

  int peek(int bits) const { return static_cast<int>(low_ & ((1U << bits) - 1)); }

  int take(int bits) {
    const int field = peek(bits);
    // A single shift by 64 would be undefined when no bits are taken.
    low_ = low_ >> bits | high_ << 1 << (63 - bits);
    high_ >>= bits;
    return field;
  }

private:
  std::uint64_t low_ = 0, high_ = 0;
};

/// Widens a channel of 4 to 8 bits to a byte, by repeating its highest bits below it.
constexpr int widened(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }

/// The lowest bits of a value, as a number in two's complement.
constexpr int with_sign(int value, int bits) { return value << (32 - bits) >> (32 - bits); }

/// The value that lies `step` of `steps` along the way between two endpoints. It is rounded down, even if negative.
constexpr int between(int first, int second, int step, int steps) {
  constexpr int bias = 128;
  return ((steps - step) * (first + bias) + step * (second + bias)) / steps - bias;
}

// BC1 to BC5 are made of two kinds of parts, each of 64 bits.

Channels colour_of_565(int bits) {
  return {widened(bits >> 11, 5), widened(bits >> 5 & 0x3f, 6), widened(bits & 0x1f, 5), opaque};
}

/// Two colours, and for each texel one of four on the line between them. Only in BC1 can the order of the two ask for
/// three colours and transparent black instead.
DecodedBlock decode_colours(BitReader bits, bool is_bc1) {
  const int first = bits.take(16), second = bits.take(16);
  std::array<Channels, 4> palette{colour_of_565(first), colour_of_565(second)};
  for (int channel = 0; channel < 4; ++channel) {
    const int from = palette[0][channel], to = palette[1][channel];
    if (is_bc1 && first <= second) {
      palette[2][channel] = between(from, to, 1, 2);
    } else {
      palette[2][channel] = between(from, to, 1, 3);
      palette[3][channel] = between(from, to, 2, 3);
    }
  }
  DecodedBlock texels;
  for (Channels& texel : texels) texel = palette[bits.take(2)];
  return texels;
}

/// Two values, and for each texel one of eight between them. If the first is not the greater, there are only six, and
/// the other two are the ends of the whole range.
void decode_channel(BitReader bits, bool is_signed, int channel, DecodedBlock& texels) {
  const int least = is_signed ? -127 : 0, greatest = is_signed ? 127 : 255;
  const auto take_endpoint = [&] { return is_signed ? with_sign(bits.take(8), 8) : bits.take(8); };
  const int first = take_endpoint(), second = take_endpoint();
  // Both -128 and -127 stand for -1.
  const int from = std::max(first, least), to = std::max(second, least);
  std::array<int, 8> palette{from, to, 0, 0, 0, 0, least, greatest};
  if (first > second) {
    for (int step = 1; step < 7; ++step) palette[step + 1] = between(from, to, step, 7);
  } else {
    for (int step = 1; step < 5; ++step) palette[step + 1] = between(from, to, step, 5);
  }
  for (Channels& texel : texels) texel[channel] = palette[bits.take(3)];
}

/// The alpha of each texel in four bits, and then the colours.
DecodedBlock decode_bc2(std::span<const std::byte> block) {
  DecodedBlock texels = decode_colours(BitReader{block.last(8)}, false);
  BitReader alphas{block.first(8)};
  for (Channels& texel : texels) texel[alpha_channel] = widened(alphas.take(4), 4);
  return texels;
}

DecodedBlock decode_bc3(std::span<const std::byte> block) {
  DecodedBlock texels = decode_colours(BitReader{block.last(8)}, false);
  decode_channel(BitReader{block.first(8)}, false, alpha_channel, texels);
  return texels;
}

/// BC4 has one channel, and BC5 two.
DecodedBlock decode_channels(std::span<const std::byte> block, bool is_signed) {
  DecodedBlock texels{};
  decode_channel(BitReader{block.first(8)}, is_signed, 0, texels);
  if (block.size() > 8) decode_channel(BitReader{block.last(8)}, is_signed, 1, texels);
  return texels;
}

// BC6H and BC7.

/// Two for each subset.
using Endpoints = std::array<Channels, 6>;
using Weights = std::array<int, texel_count>;

/// Reads an index for each texel, and returns their weights.
Weights take_weights(BitReader& bits, int index_bits, int subsets, int partition) {
  unsigned anchors = 0;
  for (int subset = 0; subset < subsets; ++subset) anchors |= 1U << bptc::anchor_of(subsets, partition, subset);
  Weights weights;
  for (int texel = 0; texel < texel_count; ++texel) {
    weights[texel] = bptc::weight_of(index_bits, bits.take(index_bits - static_cast<int>(anchors >> texel & 1)));
  }
  return weights;
}

DecodedBlock interpolate_texels(const Endpoints& endpoints, int subsets, int partition, const Weights& colour_weights,
                                const Weights& alpha_weights) {
  DecodedBlock texels;
  for (int texel = 0; texel < texel_count; ++texel) {
    const int subset = bptc::subset_of(subsets, partition, texel);
    const Channels &from = endpoints[2 * subset], &to = endpoints[2 * subset + 1];
    for (int channel = 0; channel < 4; ++channel) {
      const int weight = (channel == alpha_channel ? alpha_weights : colour_weights)[texel];
      texels[texel][channel] = bptc::interpolate(from[channel], to[channel], weight);
    }
  }
  return texels;
}

Endpoints take_endpoints(BitReader& bits, const bc6h::Mode& mode, bool is_signed) {
  Endpoints stored{}, endpoints{};
  for (const bc6h::BitRun& run : mode.layout.runs()) {
    stored[run.endpoint][run.channel] |= bits.take(run.bits) << run.lowest_bit;
  }
  for (int endpoint = 0; endpoint < 2 * mode.subsets; ++endpoint) {
    for (int channel = 0; channel < 3; ++channel) {
      int value = stored[endpoint][channel];
      if (endpoint > 0 && mode.has_deltas()) value = stored[0][channel] + with_sign(value, mode.delta_bits[channel]);
      value = is_signed ? with_sign(value, mode.endpoint_bits) : value & ((1 << mode.endpoint_bits) - 1);
      endpoints[endpoint][channel] = bc6h::unquantise(value, mode.endpoint_bits, is_signed);
    }
  }
  return endpoints;
}

DecodedBlock decode_bc6h(BitReader bits, bool is_signed) {
  const auto* mode = std::ranges::find_if(
      bc6h::modes, [&](const bc6h::Mode& candidate) { return bits.peek(candidate.number_bits()) == candidate.number; });
  if (mode == bc6h::modes.end()) return {};
  bits.take(mode->number_bits());
  const Endpoints endpoints = take_endpoints(bits, *mode, is_signed);
  const int partition = bits.take(mode->partition_bits());
  const Weights weights = take_weights(bits, mode->index_bits(), mode->subsets, partition);

  DecodedBlock texels = interpolate_texels(endpoints, mode->subsets, partition, weights, weights);
  for (Channels& texel : texels) {
    for (int& value : texel) value = bc6h::half_of(value, is_signed);
  }
  return texels;
}

Endpoints take_endpoints(BitReader& bits, const bc7::Mode& mode) {
  const int count = 2 * mode.subsets, p_bits = mode.p_bits_per_subset > 0 ? 1 : 0;
  const Channels widths{mode.colour_bits, mode.colour_bits, mode.colour_bits, mode.alpha_bits};
  Endpoints endpoints{};
  for (int channel = 0; channel < 4; ++channel) {
    for (int endpoint = 0; endpoint < count; ++endpoint) endpoints[endpoint][channel] = bits.take(widths[channel]);
  }
  int p_bit = 0;
  for (int endpoint = 0; endpoint < count; ++endpoint) {
    if (endpoint % 2 < mode.p_bits_per_subset) p_bit = bits.take(1);
    for (int channel = 0; channel < 4; ++channel) {
      int& value = endpoints[endpoint][channel];
      value = widths[channel] == 0 ? opaque : widened(value << p_bits | p_bit, widths[channel] + p_bits);
    }
  }
  return endpoints;
}

DecodedBlock decode_bc7(BitReader bits) {
  if (bits.peek(8) == 0) return {};
  const int number = std::countr_zero(static_cast<unsigned>(bits.peek(8)));
  const bc7::Mode& mode = bc7::modes[number];
  bits.take(number + 1);
  const int partition = bits.take(mode.partition_bits), rotation = bits.take(mode.rotation_bits);
  const bool swaps_indices = bits.take(mode.selection_bits) == 1;
  const Endpoints endpoints = take_endpoints(bits, mode);
  const Weights first = take_weights(bits, mode.index_bits, mode.subsets, partition);
  const Weights second = mode.second_index_bits == 0 ? first : take_weights(bits, mode.second_index_bits, 1, 0);

  DecodedBlock texels = interpolate_texels(endpoints, mode.subsets, partition, swaps_indices ? second : first,
                                           swaps_indices ? first : second);
  if (rotation > 0) {
    for (Channels& texel : texels) std::swap(texel[rotation - 1], texel[alpha_channel]);
  }
  return texels;
}

}  // namespace

DecodedBlock decode_block(BlockFormat format, std::span<const std::byte> block, bool is_signed) {
  assert(block.size() == block_bytes(format));
  switch (format) {
    case BlockFormat::bc1:
      return decode_colours(BitReader{block}, true);
    case BlockFormat::bc2:
      return decode_bc2(block);
    case BlockFormat::bc3:
      return decode_bc3(block);
    case BlockFormat::bc4:
    case BlockFormat::bc5:
      return decode_channels(block, is_signed);
    case BlockFormat::bc6h:
      return decode_bc6h(BitReader{block}, is_signed);
    case BlockFormat::bc7:
      return decode_bc7(BitReader{block});
  }
  return {};
}

}  // namespace kiln::io
