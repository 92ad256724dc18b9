#pragma once

#include <filesystem>

namespace kiln {

/// Gives the open file `to` the owner, group, permissions and extended attributes of the file `from`, and with them
/// its access control list. Returns false if the user may not, as when `from` belongs to someone else.
bool copy_file_attributes(const std::filesystem::path& from, int to);

}  // namespace kiln
