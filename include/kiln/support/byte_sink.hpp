#pragma once

#include <kiln/support/byte_source.hpp>

namespace kiln {

/// A file or a piece of memory that is being written. Bytes may be written in any order, and read back.
/// A write must not overlap any other call.
class KILN_API ByteSink : public ByteSource {
public:
  /// The sink grows as needed, and any gap reads as zeros.
  virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;

  /// Sets room aside for this many bytes in all, which makes writing quicker and shows a full disk at once.
  virtual void reserve(std::uint64_t /*bytes*/) {}

  /// Whoever made the sink calls this last, since some file systems report a failed write only now.
  virtual void close() {}

  void append(std::span<const std::byte> bytes) { write(size(), bytes); }
};

/// Opens a regular file that exists, as a PendingFile does. Writes are not buffered.
KILN_API std::shared_ptr<ByteSink> file_sink(const std::filesystem::path& file);

/// An empty temporary file that has no name, so that nothing is left however the program ends. It lies on the file
/// system of `beside`, which need not exist, or in TMPDIR if that is empty.
KILN_API std::shared_ptr<ByteSink> scratch_file(const std::filesystem::path& beside = {});

KILN_API std::shared_ptr<ByteSink> memory_sink();

/// Writes all the bytes of a source to an open descriptor.
KILN_API void copy_to_pipe(ByteSource& source, int descriptor);

}  // namespace kiln
