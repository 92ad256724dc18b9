#include "formats/avif/frame_size.hpp"

#include "formats/heif/bits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

// The fields are those of the AV1 specification, 5.3 and 5.5.

namespace kiln::io {
namespace {

std::uint64_t little_endian_base_128(heif::Fields& fields) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 56; shift += 7) {
    const std::uint64_t byte = fields.number(1);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

/// The bytes from the first sequence header on.
std::optional<std::string_view> sequence_header_in(std::string_view units) {
  constexpr std::uint64_t sequence_header = 1, has_extension = 4, has_size = 2;
  for (heif::Fields fields{units}; !fields.rest().empty();) {
    const std::uint64_t header = fields.number(1);
    if ((header & has_extension) != 0) fields.bytes(1);
    const std::uint64_t size = (header & has_size) != 0 ? little_endian_base_128(fields) : fields.rest().size();
    if (header >> 3 == sequence_header) return fields.rest();
    fields.bytes(std::min<std::uint64_t>(size, fields.rest().size()));
  }
  return std::nullopt;
}

void skip_operating_points(heif::Bits& bits) {
  constexpr std::int64_t highest_level_without_tiers = 7;
  std::int64_t delay_bits = 0;
  const bool has_timing = bits.flag();
  if (has_timing) {
    bits.skip(64);
    if (bits.flag()) bits.code();
    const bool has_decoder_model = bits.flag();
    if (has_decoder_model) {
      delay_bits = bits.number(5) + 1;
      bits.skip(42);
    }
  }
  const bool has_display_delays = bits.flag();
  for (std::int64_t points = bits.number(5) + 1; points > 0; --points) {
    bits.skip(12);
    if (bits.number(5) > highest_level_without_tiers) bits.skip(1);
    if (delay_bits > 0 && bits.flag()) bits.skip(2 * delay_bits + 1);
    if (has_display_delays && bits.flag()) bits.skip(4);
  }
}

Region largest_frame(std::string_view sequence_header) {
  heif::Bits bits{sequence_header};
  bits.skip(4);
  const bool is_reduced = bits.flag();
  if (is_reduced) {
    bits.skip(5);
  } else {
    skip_operating_points(bits);
  }
  const std::int64_t width_bits = bits.number(4) + 1, height_bits = bits.number(4) + 1;
  return {.width = bits.number(width_bits) + 1, .height = bits.number(height_bits) + 1};
}

}  // namespace

void check_frame_size(std::string_view start, const Region& picture) {
  // A tile may overhang a small picture by far.
  constexpr std::int64_t harmless_pixels = 1 << 22;
  const auto header = sequence_header_in(start);
  if (!header) return;
  const Region frame = largest_frame(*header);
  if (frame.pixels() <= std::max(4 * picture.pixels(), harmless_pixels)) return;
  throw heif::damaged(fmt::format("a picture of {} has frames of {}", to_string(picture), to_string(frame)));
}

}  // namespace kiln::io
