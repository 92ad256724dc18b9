#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>

namespace kiln {

/// A key that changes when a file is replaced or written to: its identity, size and times. 0 when there is none.
std::uint64_t file_version(const std::filesystem::path& file);

/// What a file was like at one moment.
class FileStamp {
public:
  explicit FileStamp(std::filesystem::path file);

  const std::filesystem::path& file() const { return file_; }
  bool was_regular_file() const { return S_ISREG(status_.st_mode); }

  /// Whether it has since been written to, replaced or removed. A new owner, permission or link is no such change.
  bool content_has_changed() const;

private:
  std::filesystem::path file_;
  struct stat status_ {};
};

}  // namespace kiln
