#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace kiln::io {

/// The bytes that a file holds once it is decoded.
class ByteSource {
public:
  virtual ~ByteSource() = default;

  /// Whether the bytes are all at hand. If not, a read may not start before the end of the last one.
  virtual bool seekable() const = 0;

  /// How many bytes there are if the source is seekable, and otherwise the most that there can be.
  virtual std::uint64_t size() const = 0;

  /// Returns how many bytes were read, which is fewer than asked only at the end.
  virtual std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) = 0;
};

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

/// Up to `length` bytes of a file from `start` on, as they are.
std::unique_ptr<ByteSource> open_raw(const std::filesystem::path& file, std::uint64_t start = 0,
                                     std::uint64_t length = UINT64_MAX);

/// The gzip data from `start` on, of one member or many. Their checksums are verified by reading past their ends.
std::unique_ptr<ByteSource> open_gzip(const std::filesystem::path& file, std::uint64_t start = 0);

std::unique_ptr<ByteSource> open_memory(std::vector<std::byte> bytes);

bool is_gzip(std::span<const std::byte> start);

/// Up to `count` bytes from the beginning of a gzip stream, of which only the start is given.
std::vector<std::byte> peek_gzip(std::span<const std::byte> start, std::size_t count);

}  // namespace kiln::io
