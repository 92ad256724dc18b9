#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kiln {

// What is worth keeping between runs but can be made again. It lives in $KILN_CACHE_DIR, or else in kiln/ under the
// user's cache folder. Trouble with the folder or a file in it is no error: the entry is then just not there.

/// The entry that was stored under exactly this key, if it is intact.
std::optional<std::string> read_cached(std::string_view kind, std::string_view key);

/// Other processes see the whole entry or none.
void write_cached(std::string_view kind, std::string_view key, std::string_view value);

}  // namespace kiln
