#pragma once

#include <kiln/engine/error.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace kiln {

/// Bytes that can be read, whether they lie in a file, came through a pipe or are in memory.
/// Every failure throws Error with the cause, but without the file's name.
class KILN_API ByteSource {
public:
  virtual ~ByteSource() = default;

  /// Whether the bytes can be read in any order. If not, a read may not start before the end of the last one.
  virtual bool seekable() const { return true; }

  /// How many bytes there are if the source is seekable, and otherwise the most that there can be.
  virtual std::uint64_t size() const = 0;

  /// Returns how many bytes were read, which is fewer than asked only at the end.
  virtual std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) = 0;

  /// A name by which this process can open the same bytes as a regular file. Empty if there is none.
  virtual std::filesystem::path path() const { return {}; }

  /// Fills `bytes`, or reports that the file is truncated.
  void read(std::uint64_t offset, std::span<std::byte> bytes);
};

// These three sources are seekable, and many threads may read them at once.

/// Opens a regular file. Reads are not buffered.
KILN_API std::shared_ptr<ByteSource> file_source(const std::filesystem::path& file);

/// Reads an open descriptor to its end, and keeps the bytes in an unnamed file in TMPDIR.
KILN_API std::shared_ptr<ByteSource> pipe_source(int descriptor);

KILN_API std::shared_ptr<ByteSource> memory_source(std::vector<std::byte> bytes);

/// Up to `length` bytes of another source, from `start` on.
KILN_API std::shared_ptr<ByteSource> part_of(std::shared_ptr<ByteSource> whole, std::uint64_t start,
                                             std::uint64_t length = UINT64_MAX);

}  // namespace kiln
