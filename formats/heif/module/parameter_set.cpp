#include "formats/heif/module/parameter_set.hpp"

#include "formats/heif/bits.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace kiln::io::heif {
namespace {

/// An encoder puts the byte 3 after any two zeros in a NAL unit, and this takes it out again.
std::string unescaped(std::string_view unit) {
  std::string bytes;
  int zeros = 0;
  for (const char byte : unit) {
    if (zeros < 2 || byte != 3) bytes += byte;
    zeros = byte == 0 ? zeros + 1 : 0;
  }
  return bytes;
}

/// The NAL unit among those of a decoder's configuration (ISO/IEC 14496-15, 8.3.3.1).
std::string_view sequence_parameter_set_in(std::string_view configuration) {
  constexpr std::uint64_t fixed_fields = 22, wanted_type = 33;
  Fields fields{configuration};
  fields.bytes(fixed_fields);
  for (std::uint64_t arrays = fields.number(1); arrays > 0; --arrays) {
    const std::uint64_t type = fields.number(1) & 0x3f;
    for (std::uint64_t units = fields.number(2); units > 0; --units) {
      const std::string_view unit = fields.bytes(fields.number(2));
      if (type == wanted_type) return unit;
    }
  }
  return {};
}

void skip_profiles_and_levels(Bits& bits, std::int64_t sub_layers) {
  constexpr int profile_bits = 88, level_bits = 8, most_sub_layers = 8;
  bits.skip(profile_bits + level_bits);
  if (sub_layers == 0) return;
  std::int64_t following = 2 * (most_sub_layers - sub_layers);
  for (std::int64_t layer = 0; layer < sub_layers; ++layer) {
    if (bits.flag()) following += profile_bits;
    if (bits.flag()) following += level_bits;
  }
  bits.skip(following);
}

void read_size_and_depth(Bits& bits, ParameterSet& set) {
  constexpr std::int64_t grey = 0, quarter = 1, half = 2, full = 3;
  const std::int64_t chroma = bits.code(full);
  if (chroma == full) bits.skip(1);
  set.coding.is_grey = chroma == grey;
  set.has_half_width_chroma = chroma == quarter || chroma == half;
  set.has_half_height_chroma = chroma == quarter;
  set.width = set.coded.width = bits.code(UINT16_MAX);
  set.height = set.coded.height = bits.code(UINT16_MAX);
  if (bits.flag()) {
    for (int side = 0; side < 2; ++side) set.width -= bits.code() * (set.has_half_width_chroma ? 2 : 1);
    for (int side = 0; side < 2; ++side) set.height -= bits.code() * (set.has_half_height_chroma ? 2 : 1);
  }
  require_valid_header(set.width > 0 && set.height > 0);
  const std::int64_t luma_bits = 8 + bits.code(8), chroma_bits = 8 + bits.code(8);
  if (chroma != grey && chroma_bits != luma_bits) throw Error("its luma and chroma differ in their number of bits");
  set.coding.bits = static_cast<int>(luma_bits);
}

/// libde265 prints its own complaint about sizes that break these rules. Each is given as a power of two.
void check_block_sizes(Bits& bits, const Region& coded) {
  const std::int64_t least_block = 3 + bits.code(3), largest_block = least_block + bits.code(3);
  const std::int64_t least_transform = 2 + bits.code(3), largest_transform = least_transform + bits.code(3);
  require_valid_header(largest_block <= 6 && coded.width % (1 << least_block) == 0 &&
                       coded.height % (1 << least_block) == 0);
  require_valid_header(least_transform < least_block && largest_transform <= std::min<std::int64_t>(largest_block, 5));
  // How often blocks may be split, between pictures and within one.
  for (int kind = 0; kind < 2; ++kind) bits.code(largest_block - least_transform);
}

void skip_scaling_lists(Bits& bits) {
  for (int size = 0; size < 4; ++size) {
    const int coefficients = size == 0 ? 16 : 64, mean = size > 1 ? 1 : 0;
    for (int list = 0; list < (size == 3 ? 2 : 6); ++list) bits.skip_codes(bits.flag() ? mean + coefficients : 1);
  }
}

void skip_reference_pictures(Bits& bits, std::int64_t order_bits) {
  constexpr std::int64_t most_sets = 64, most_pictures = 32;
  const std::int64_t sets = bits.code(most_sets);
  for (std::int64_t set = 0, pictures = 0; set < sets; ++set) {
    const bool is_predicted = set > 0 && bits.flag();
    if (is_predicted) {
      bits.skip(1);
      bits.code();
      for (std::int64_t candidates = std::exchange(pictures, 0) + 1; candidates > 0; --candidates) {
        const bool is_used = bits.flag();
        if (is_used || bits.flag()) ++pictures;
      }
      continue;
    }
    const std::int64_t earlier = bits.code(most_pictures);
    pictures = earlier + bits.code(most_pictures);
    for (std::int64_t picture = 0; picture < pictures; ++picture) {
      bits.code();
      bits.skip(1);
    }
  }
  const bool has_long_term_pictures = bits.flag();
  if (has_long_term_pictures) bits.skip(bits.code(most_pictures) * (order_bits + 1));
}

/// The start of the video usability information (E.2.1).
void read_colours(Bits& bits, Coding& coding) {
  constexpr std::int64_t explicit_aspect = 255;
  if (bits.flag() && bits.number(8) == explicit_aspect) bits.skip(32);
  if (bits.flag()) bits.skip(1);  // Overscan
  if (!bits.flag()) return;
  bits.skip(3);  // The kind of video
  coding.is_full_range = bits.flag();
  if (!bits.flag()) return;
  coding.codes.primaries = static_cast<std::uint16_t>(bits.number(8));
  coding.codes.transfer = static_cast<std::uint16_t>(bits.number(8));
  coding.matrix = static_cast<std::uint16_t>(bits.number(8));
}

}  // namespace

ParameterSet parameter_set_of(const Item& image) {
  const std::string unit = unescaped(sequence_parameter_set_in(image.property("hvcC").value_or("")));
  Bits bits{unit};
  ParameterSet set;
  bits.skip(16 + 4);  // The unit's header, and the number of the video parameter set
  const std::int64_t sub_layers = bits.number(3);
  bits.skip(1);
  skip_profiles_and_levels(bits, sub_layers);
  bits.code();  // The number of this set
  read_size_and_depth(bits, set);
  const std::int64_t order_bits = 4 + bits.code(12);
  bits.skip_codes(3 * (bits.flag() ? sub_layers + 1 : 1));  // The sizes of buffers
  check_block_sizes(bits, set.coded);
  const bool is_scaled = bits.flag();
  if (is_scaled && bits.flag()) skip_scaling_lists(bits);
  bits.skip(2);
  const bool has_raw_blocks = bits.flag();
  if (has_raw_blocks) {
    bits.skip(8);
    bits.skip_codes(2);
    bits.skip(1);
  }
  skip_reference_pictures(bits, order_bits);
  bits.skip(2);
  if (bits.flag()) read_colours(bits, set.coding);
  return set;
}

}  // namespace kiln::io::heif
