#pragma once

#include <kiln/engine/export.hpp>

#include <filesystem>
#include <string>

// One file may go by many names, through symbolic links, `.` and `..`, or a file system that ignores letter case.

namespace kiln {

/// The absolute path that a name leads to once every symbolic link is followed. The file need not exist.
KILN_API std::filesystem::path resolved_path(const std::filesystem::path& name);

/// A key that two names share if replacing the file under one of them replaces it under the other. The file need not
/// exist. Hard links have different keys, since replacing one leaves the others as they were.
KILN_API std::string file_identity(const std::filesystem::path& name);

}  // namespace kiln
