#pragma once

#include <kiln/engine/sandbox.hpp>

#include <filesystem>
#include <vector>

namespace kiln::io {

/// Whether the path holds `*`, `?` or a set such as `[0-9]`, and is not simply the name of a file. Brackets around one
/// ordinary character, as in `a[1].png`, are part of the name.
bool is_glob(const std::filesystem::path& path);

/// The files that match, in natural order: slice9 before slice10. Throws Error when there are none, and
/// when the pattern is more likely the name of a missing file, as `a[12].png` is if only `a1.png` matches.
std::vector<std::filesystem::path> matching_files(const std::filesystem::path& glob, const Sandbox& sandbox);

}  // namespace kiln::io
