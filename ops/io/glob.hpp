#pragma once

#include <kiln/engine/sandbox.hpp>

#include <filesystem>
#include <vector>

namespace kiln::io {

/// Whether the path holds `*`, `?` or `[` and is not simply the name of a file.
bool is_glob(const std::filesystem::path& path);

/// The files that match, in natural order: slice9 before slice10. Throws Error when there are none.
std::vector<std::filesystem::path> matching_files(const std::filesystem::path& glob, const Sandbox& sandbox);

}  // namespace kiln::io
