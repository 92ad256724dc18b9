#pragma once

#include <isa-l/igzip_lib.h>
#include <kiln/engine/view.hpp>
#include <kiln/support/byte_source.hpp>

#include <vector>

namespace kiln::io {

/// Decodes a PNG whose rows need no expanding or de-interlacing, as a photograph's do. Decoding is the one step of a
/// run that cannot be shared among threads, and ISA-L with vector filters does it in about half of libpng's time.
class PngRows {
public:
  /// `offset` is where the first IDAT chunk starts.
  PngRows(ByteSource& file, std::uint64_t offset);

  /// Fills the next rows.
  void read(const Pixels& band);

  /// Verifies the checksums that follow the last row.
  void finish();

private:
  /// Returns how many bytes were filled, which is fewer than asked only at the end of the stream.
  std::size_t inflate(std::span<std::uint8_t> bytes);
  void refill();

  ByteSource& file_;
  std::uint64_t offset_;
  std::uint32_t left_in_chunk_ = 0, chunk_checksum_ = 0;
  inflate_state stream_{};
  std::vector<std::uint8_t> compressed_, filtered_, row_, row_above_;
};

}  // namespace kiln::io
