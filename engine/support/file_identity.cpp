#include <kiln/support/file_identity.hpp>

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

namespace kiln {

std::filesystem::path resolved_path(const std::filesystem::path& name) {
  constexpr int most_links = 40;  // as in Linux
  std::error_code failure;
  std::filesystem::path path = absolute(name.empty() ? "." : name, failure);
  for (int round = 0; round < most_links; ++round) {
    std::filesystem::path real = weakly_canonical(path, failure);
    if (failure) break;
    // `weakly_canonical` follows neither a link to a missing file nor the link in "missing/../link".
    if (const auto target = read_symlink(real, failure); !failure) {
      path = real.parent_path() / target;
    } else if (std::ranges::count(path, "..") > 0) {
      path = real;
    } else {
      return real;
    }
  }
  return path.lexically_normal();
}

std::string file_identity(const std::filesystem::path& name) {
  const std::filesystem::path path = resolved_path(name);
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || status.st_nlink != 1) return path;
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

}  // namespace kiln
