#pragma once

#include <kiln/engine/export.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// A location is the value of a `path` parameter: the name of a file, `-`, or a URI.

namespace kiln {

/// Whether it stands for standard input or output.
KILN_API bool is_standard_stream(std::string_view location);

/// The scheme in lower case, as "data" or "file". Empty for what is no URI, such as the name "10:30.png".
KILN_API std::string uri_scheme(std::string_view location);

/// Whether it is an ordinary name, which may be relative to a folder.
inline bool is_file_name(std::string_view location) {
  return !is_standard_stream(location) && uri_scheme(location).empty();
}

/// Resolves a file name against `folder`. Any other location stays as it is.
KILN_API std::filesystem::path located_in(const std::filesystem::path& folder, std::string_view location);

/// The file on this machine that a name or a `file:` URI stands for; nothing for any other location.
KILN_API std::optional<std::filesystem::path> local_file(std::string_view location);

/// Replaces each `%XX` by its byte.
KILN_API std::string percent_decoded(std::string_view text);

}  // namespace kiln
