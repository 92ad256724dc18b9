#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/formats/byte_stream.hpp>

#include <bit>

namespace kiln::io {

/// PFM has no comments, and many of its readers allow nothing more in its header. So a file of data differs only in
/// how it spells the number that gives its byte order: with this at its end.
inline constexpr std::string_view pfm_data_suffix = "e0";

struct PnmHeader {
  /// What follows the P.
  char kind = 0;
  std::uint64_t width = 0, height = 0, samples = 0, maximum = 1;
  /// What PAM's samples mean, as "RGB_ALPHA". The other kinds get the type that PAM would give them.
  std::string tuple_type{};
  std::endian order = std::endian::big;
  bool is_float_data = false;
  /// The comments, and any mark among them.
  Metadata metadata{};

  bool is_bitmap() const { return kind == '1' || kind == '4'; }
  bool is_text() const { return kind <= '3'; }
  bool is_float() const { return kind == 'f' || kind == 'F'; }
  bool spans_its_type() const { return maximum == 255 || maximum == 65535; }
  SampleType type() const { return is_float() ? SampleType::f32 : maximum > 255 ? SampleType::u16 : SampleType::u8; }

  /// For text, the least that a row can take.
  std::uint64_t row_bytes() const {
    return kind == '4' ? (width + 7) / 8 : width * samples * (is_text() ? 1 : size_of(type()));
  }
};

/// For all of P1 to P7, and PFM.
bool is_pnm(std::span<const std::byte> start);

/// Leaves the stream at the first sample.
PnmHeader read_pnm_header(ByteStream& stream);

/// From the first sample of one image, moves to the header of the next. False if there is none.
bool skip_to_next_pnm(ByteStream& stream, const PnmHeader& header);

/// These read samples that are written as text.
std::uint64_t next_pnm_number(ByteStream& stream);
bool next_pnm_bit(ByteStream& stream);

}  // namespace kiln::io
