#pragma once

#include <string>
#include <string_view>

// An id, a file's name or a profile's comes from a stranger, and a terminal would obey an escape sequence in it.

namespace kiln::cli {

/// The text with each byte of a control character, other than a tab or a line feed, spelled as `\x1b`.
std::string printable(std::string_view text);

/// Prints a message on standard error, after the program's name.
void tell(std::string_view message);

}  // namespace kiln::cli
