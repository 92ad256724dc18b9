#include "cli/side_file.hpp"

#include <kiln/engine/error.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

namespace kiln::cli {

SideFile::SideFile(std::filesystem::path path) : path_(std::move(path)) {
  if (!wanted()) return;
  std::error_code unreadable;
  const auto status = std::filesystem::symlink_status(path_, unreadable);
  if (is_regular_file(status) || status.type() == std::filesystem::file_type::not_found) {
    draft_ = path_.parent_path() / fmt::format(".kiln-{:08x}.part", std::random_device{}());
  }
  put({}, std::ios::app);
  discard_draft();
}

void SideFile::write(std::string_view text) const {
  put(text, std::ios::trunc);
  if (draft_.empty()) return;
  std::error_code failure;
  const auto replaced = std::filesystem::status(path_, failure);
  if (exists(replaced)) std::filesystem::permissions(draft_, replaced.permissions(), failure);
  std::filesystem::rename(draft_, path_, failure);
  if (!failure) return;
  discard_draft();
  throw Error(path_.string() + ": cannot write it: " + failure.message());
}

void SideFile::put(std::string_view text, std::ios::openmode mode) const {
  std::ofstream file{draft_.empty() ? path_ : draft_, mode};
  if ((file << text).flush()) return;
  const std::string cause = std::strerror(errno);
  discard_draft();
  throw Error(path_.string() + ": cannot write it: " + cause);
}

void SideFile::discard_draft() const {
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

}  // namespace kiln::cli
