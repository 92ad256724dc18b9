#pragma once

#include <kiln/support/byte_source.hpp>

#include <optional>
#include <vector>

namespace kiln::io {

/// The bits of a scan, without the zeros that are stuffed between its bytes. Markers divide them into intervals.
class JpegCodes {
public:
  /// The codes begin at the offset `start`, and do not reach past `end`.
  JpegCodes(ByteSource& file, std::uint64_t start, std::uint64_t end) : file_(file), offset_(start), end_(end) {}

  /// So many bytes, of which the first holds the next bit. Those past the end of the interval are zeros.
  const std::uint8_t* peek(std::size_t bytes);
  /// How many bits of that first byte have been used.
  unsigned used_bits() const { return position_ % 8; }

  /// Throws Error if the interval has fewer bits left.
  void skip(std::size_t bits);

  /// Goes to the marker that ends the interval, and returns its offset. Throws Error if many codes are left over.
  std::uint64_t end_interval(bool has_restarts);

  /// Passes that marker, or throws Error unless it is this one.
  void begin_interval(int marker);

private:
  /// Adds to `bytes_`, or finds the end of the interval.
  void unstuff_more();

  ByteSource& file_;
  /// `offset_` is that of the first byte that has not been unstuffed.
  std::uint64_t offset_, end_, buffer_offset_ = 0;
  std::vector<std::byte> buffer_;

  /// The first `size_` bytes are codes, and `position_` counts the bits of them that have been used.
  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0, position_ = 0;
  bool has_ended_ = false;
  /// What ended the interval, unless the file did.
  std::optional<int> marker_;
};

}  // namespace kiln::io
