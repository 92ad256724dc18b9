#pragma once

#include <isa-l/igzip_lib.h>
#include <kiln/engine/view.hpp>
#include <kiln/support/byte_source.hpp>

#include <vector>

namespace kiln::io {

/// Decodes a PNG whose rows need no expanding or de-interlacing, as a photograph's do. Both inflating and unfiltering
/// must go in order, so one thread inflates a strip while another unfilters the strip before it.
class PngRows {
public:
  /// `offset` is where the first IDAT chunk starts.
  PngRows(ByteSource& file, std::uint64_t offset);

  /// Fills the next rows.
  void read(const Pixels& band);

  /// Verifies the checksums that follow the last row.
  void finish();

private:
  void inflate_rows(std::size_t count, std::size_t row_bytes);
  void unfilter_rows(const Pixels& strip);

  /// Returns how many bytes were filled, which is fewer than asked only at the end of the stream.
  std::size_t inflate(std::span<std::uint8_t> bytes);
  void refill();

  ByteSource& file_;
  std::uint64_t offset_;
  std::uint32_t left_in_chunk_ = 0, chunk_checksum_ = 0;
  inflate_state stream_{};
  std::vector<std::uint8_t> compressed_, row_, row_above_;
  /// The strip that is being inflated, and the one that is being unfiltered.
  std::vector<std::uint8_t> inflated_, filtered_;
};

}  // namespace kiln::io
