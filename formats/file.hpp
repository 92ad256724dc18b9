#pragma once

#include "engine/pending_file.hpp"

#include <kiln/engine/error.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace kiln::io {

/// An open regular file, without buffering. Every failure throws Error with the cause, but not the file's name.
class File {
public:
  enum class Mode : std::uint8_t { read, write };

  /// A file that is opened for writing must exist, as a PendingFile does.
  explicit File(const std::filesystem::path& path, Mode mode = Mode::read);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  std::uint64_t size() const;

  /// Returns how many bytes were read, which is fewer than asked only at the end of the file.
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Fills `bytes`, or reports that the file is cut short.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Writes after the last byte written so far.
  void append(std::span<const std::byte> bytes) { write(end_, bytes); }

  /// Sets room aside where the file system can, which makes writing quicker and shows a full disk at once.
  void reserve(std::uint64_t bytes) const;

  /// A writer must call this, since some file systems report a failed write only now.
  void close();

private:
  int descriptor_;
  std::uint64_t end_ = 0;
};

/// An empty temporary file that is in no folder, so that nothing is left however the program ends.
class UnnamedFile {
public:
  UnnamedFile();
  ~UnnamedFile();
  UnnamedFile(const UnnamedFile&) = delete;
  UnnamedFile& operator=(const UnnamedFile&) = delete;

  /// A path by which this process can open it.
  std::filesystem::path path() const;

  /// Reads to the end. A terminal is refused.
  void fill_from_standard_input() const;
  void copy_to_standard_output() const;

private:
  int descriptor_;
};

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span{text}); }

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reverses the byte order of each sample of `size` bytes.
void swap_bytes(std::span<std::byte> samples, std::size_t size);

/// Runs `work`, and puts the file's name before the message of any Error that it throws.
template <class Work>
decltype(auto) naming(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(file.string() + ": " + error.what());
  }
}

/// The same for warnings.
Warn warn_naming(const std::filesystem::path& file, const Warn& warn);

}  // namespace kiln::io
