#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>

namespace kiln {

/// A hash of a file's identity, size and times, which changes when the file is replaced or written to. It is 0 if the
/// file does not exist.
std::uint64_t file_version(const std::filesystem::path& file);

/// A file's status at one moment, for telling later whether the file has changed.
class FileStamp {
public:
  explicit FileStamp(std::filesystem::path file);

  const std::filesystem::path& file() const { return file_; }
  bool was_regular_file() const { return S_ISREG(status_.st_mode); }

  /// Whether the file has since been written to, replaced or removed. A new owner, permission or link does not count.
  bool content_has_changed() const;

private:
  std::filesystem::path file_;
  struct stat status_ {};
};

}  // namespace kiln
