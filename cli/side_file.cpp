#include "cli/side_file.hpp"

#include <kiln/support/file_errors.hpp>
#include <kiln/support/locations.hpp>

#include <fstream>
#include <iostream>

namespace kiln::cli {

bool is_stream(const std::filesystem::path& path) {
  std::error_code missing;
  const bool is_of_system = path.native().starts_with("/dev/") || path.native().starts_with("/proc/");
  return is_other(path, missing) || (is_of_system && is_symlink(path, missing));
}

std::filesystem::path side_file_target(const std::filesystem::path& path) {
  return is_standard_stream(path.native()) ? "/dev/stdout" : path;
}

SideFile::SideFile(std::filesystem::path path) : path_(std::move(path)) {
  if (!wanted()) return;
  try {
    if (!is_stream(side_file_target(path_))) draft_.emplace(path_);
    append({});
  } catch (const Error& error) {
    throw Error(path_.string() + ": " + error.what());
  }
}

void SideFile::write(std::string_view text) try {
  append(text);
  if (!draft_) return;
  draft_->publish();
  sync_folder(draft_->folder());
} catch (const Error& error) {
  throw Error(path_.string() + ": " + error.what());
}

void SideFile::append(std::string_view text) const {
  if (is_standard_stream(path_.native())) {
    // Standard output may be a socket, which cannot be opened again by its name.
    if (!(std::cout << text).flush()) throw system_failure("write to standard output");
    return;
  }
  std::ofstream file{draft_ ? draft_->path() : path_, std::ios::app};
  if (!(file << text).flush()) throw system_failure("write the file");
}

}  // namespace kiln::cli
