#pragma once

#include "formats/file.hpp"

#include <string>
#include <vector>

namespace kiln::io {

/// Reads a file from its start through a buffer, for formats that are parsed byte by byte.
class FileStream {
public:
  explicit FileStream(const std::filesystem::path& path) : file_(path), size_(file_.size()) {}

  const File& file() const { return file_; }
  std::uint64_t offset() const { return buffer_offset_ + next_; }
  std::uint64_t bytes_left() const { return size_ - std::min(size_, offset()); }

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

  File file_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(1 << 16);
  std::uint64_t size_, buffer_offset_ = 0;
  std::size_t next_ = 0, filled_ = 0;
};

}  // namespace kiln::io
