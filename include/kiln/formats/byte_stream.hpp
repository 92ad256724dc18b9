#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/support/byte_source.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace kiln::io {

/// Reads a seekable source from its start through a buffer, for formats that are parsed byte by byte.
class KILN_API ByteStream {
public:
  explicit ByteStream(std::shared_ptr<ByteSource> source) : source_(std::move(source)), size_(source_->size()) {}

  ByteSource& source() const { return *source_; }
  std::uint64_t offset() const { return buffer_offset_ + next_; }
  std::uint64_t bytes_left() const { return size_ - std::min(size_, offset()); }
  void seek(std::uint64_t offset);

  /// The next byte, which stays the next; -1 at the end.
  int peek() { return next_ < filled_ || refill() ? buffer_[next_] : -1; }

  /// These throw Error at the end of the file.
  std::uint8_t get() {
    if (peek() < 0) throw Error("the file is truncated");
    return buffer_[next_++];
  }
  void read(std::span<std::byte> bytes);
  /// Without its LF or CRLF.
  std::string line();

private:
  bool refill();

  std::shared_ptr<ByteSource> source_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(1 << 16);
  std::uint64_t size_, buffer_offset_ = 0;
  std::size_t next_ = 0, filled_ = 0;
};

}  // namespace kiln::io
