#include "cli/side_file.hpp"

#include <kiln/engine/error.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace kiln::cli {
namespace {

void put_text(const std::filesystem::path& path, std::string_view text, std::ios::openmode mode) {
  std::ofstream file{path, mode};
  if (!(file << text).flush()) throw Error(path.string() + ": cannot write it: " + std::strerror(errno));
}

}  // namespace

SideFile::SideFile(std::filesystem::path path) : path_(std::move(path)) {
  if (!wanted()) return;
  std::error_code unreadable;
  is_placeholder_ = !std::filesystem::exists(std::filesystem::symlink_status(path_, unreadable));
  put_text(path_, {}, std::ios::app);
}

SideFile::~SideFile() {
  std::error_code ignored;
  if (is_placeholder_) std::filesystem::remove(path_, ignored);
}

void SideFile::write(std::string_view text) {
  put_text(path_, text, std::ios::trunc);
  is_placeholder_ = false;
}

}  // namespace kiln::cli
