#include <kiln/engine/sandbox.hpp>

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// The real path of the longest prefix of a name that exists. It is empty if the rest of the name could lead out of
/// that folder. (`weakly_canonical` would pass a dangling link, and would not follow the link in "missing/../link".)
std::filesystem::path real_start_of(const std::filesystem::path& name) {
  if (name.native().find('\0') != std::string::npos) return {};
  std::error_code failure;
  std::filesystem::path start = absolute(name, failure);
  while (start.has_relative_path() && symlink_status(start, failure).type() == std::filesystem::file_type::not_found) {
    if (start.filename() == "..") return {};
    start = start.parent_path();
  }
  return canonical(start, failure);
}

}  // namespace

Sandbox::Sandbox(const std::filesystem::path& folder) {
  std::error_code failure;
  folder_ = canonical(folder, failure);
  if (!is_directory(folder_, failure)) throw Error(fmt::format("the sandbox {} is not a folder", folder.string()));
}

void Sandbox::check(const std::filesystem::path& file) const {
  if (!confines()) return;
  const std::filesystem::path real = real_start_of(file);
  if (std::mismatch(folder_.begin(), folder_.end(), real.begin(), real.end()).first == folder_.end()) return;
  throw Error(fmt::format("{} does not lead into the sandbox, {}", file.string(), folder_.string()));
}

}  // namespace kiln
