#pragma once

#include <kiln/support/pending_file.hpp>

#include <filesystem>
#include <optional>
#include <string_view>

namespace kiln::cli {

/// Whether a path is a pipe, a device or a stream. A name such as /dev/stderr is a link to a stream that is already
/// open, even where that leads to a plain file.
bool is_stream(const std::filesystem::path& path);

/// The file that a side file's path stands for, to compare it with others. For `-`, that is /dev/stdout.
std::filesystem::path side_file_target(const std::filesystem::path& path);

/// A text file that is written after a render, such as a report. It is tried before, so that a bad name cannot fail
/// a run whose images are already saved. Unless the whole text arrives, a plain file is left as it was.
class SideFile {
public:
  /// An empty path stands for no file, and `-` for standard output. Throws Error when the file cannot be written.
  explicit SideFile(std::filesystem::path path);

  bool wanted() const { return !path_.empty(); }
  void write(std::string_view text);

private:
  void append(std::string_view text) const;

  std::filesystem::path path_;
  /// Where the text goes first. A pipe, a device or a stream such as /dev/stdout has none, and is written directly.
  std::optional<PendingFile> draft_;
};

}  // namespace kiln::cli
