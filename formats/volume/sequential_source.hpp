#pragma once

#include <kiln/support/byte_source.hpp>

namespace kiln::io {

/// A source whose bytes come only in order. It passes over those that a read leaves out.
class SequentialSource : public ByteSource {
public:
  bool seekable() const final { return false; }
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) final;

protected:
  /// How many packed bytes to read at once, and the most that a library, which counts in 32 bits, is asked for.
  static constexpr std::size_t buffer_size = std::size_t{1} << 18, largest_step = std::size_t{1} << 30;

private:
  /// Returns how many bytes were read, which is fewer than asked only at the end.
  virtual std::size_t read_next(std::span<std::byte> bytes) = 0;

  std::uint64_t position_ = 0;
};

/// Deflate spends at least two bits on a run of 258 bytes.
inline constexpr std::uint64_t best_deflate_ratio = 1032;

}  // namespace kiln::io
