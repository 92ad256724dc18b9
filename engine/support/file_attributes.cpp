#include "engine/support/file_attributes.hpp"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <string>

namespace kiln {
namespace {

/// Whether the attribute vouches for a file's content, and so must not pass to another content.
bool belongs_to_content(std::string_view attribute) {
  return attribute == "security.capability" || attribute == "security.ima" || attribute == "security.evm";
}

bool copy_extended_attribute(const std::filesystem::path& from, int to, const std::string& name) {
  std::string value(XATTR_SIZE_MAX, '\0'), present(XATTR_SIZE_MAX, '\0');
  const auto size = ::getxattr(from.c_str(), name.c_str(), value.data(), value.size());
  if (size < 0) return false;
  // A new file may already have a security label that the user is not allowed to set.
  if (::fgetxattr(to, name.c_str(), present.data(), present.size()) == size && present == value) return true;
  return ::fsetxattr(to, name.c_str(), value.data(), size, 0) == 0;
}

bool copy_extended_attributes(const std::filesystem::path& from, int to) {
  // A new file inherits its folder's access control list, which the old one may have been rid of.
  ::fremovexattr(to, "system.posix_acl_access");
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(::listxattr(from.c_str(), names.data(), names.size()), 0));
  return std::ranges::all_of(words_of(names, {"\0", 1}), [&](std::string_view name) {
    return belongs_to_content(name) || copy_extended_attribute(from, to, std::string{name});
  });
}

}  // namespace

bool copy_file_attributes(const std::filesystem::path& from, int to) {
  struct stat wanted {};
  struct stat present {};
  if (::stat(from.c_str(), &wanted) != 0 || ::fstat(to, &present) != 0) return false;
  const bool same_owners = wanted.st_uid == present.st_uid && wanted.st_gid == present.st_gid;
  if (!same_owners && ::fchown(to, wanted.st_uid, wanted.st_gid) != 0) return false;
  if (!copy_extended_attributes(from, to)) return false;
  // This fails only on a file system such as FAT, whose files all have the same permissions.
  ::fchmod(to, wanted.st_mode & ACCESSPERMS);
  return true;
}

}  // namespace kiln
