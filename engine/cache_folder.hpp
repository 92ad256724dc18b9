#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiln {

// A cache on disk for things that are slow to make, such as built kernels. It lives in $KILN_CACHE_DIR, or else in
// kiln/ under the user's cache folder. Trouble with the folder or a file is no error: the entry counts as missing.

/// The entry that was stored under exactly this key, if it is intact.
std::optional<std::string> read_cached(std::string_view kind, std::string_view key);

/// Stores an entry. Other processes see the whole of it or nothing.
void write_cached(std::string_view kind, std::string_view key, std::string_view value);

}  // namespace kiln
