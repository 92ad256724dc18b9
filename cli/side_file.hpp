#pragma once

#include <filesystem>
#include <string_view>

namespace kiln::cli {

/// A text file that is written after a render, such as a report. It is claimed before, so that a bad name cannot fail
/// a run whose images are already saved. If the text never comes, the file is left as it was.
class SideFile {
public:
  /// An empty path stands for no file. Throws Error when the file cannot be written.
  explicit SideFile(std::filesystem::path path);
  ~SideFile();
  SideFile(const SideFile&) = delete;
  SideFile& operator=(const SideFile&) = delete;

  bool wanted() const { return !path_.empty(); }
  void write(std::string_view text);

private:
  std::filesystem::path path_;
  bool is_placeholder_ = false;
};

}  // namespace kiln::cli
