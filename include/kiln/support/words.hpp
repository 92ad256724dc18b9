#pragma once

#include <kiln/engine/export.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

inline constexpr std::string_view white_space = " \t\r\n\f\v";

KILN_API std::string_view trimmed(std::string_view text);

/// The pieces of `text` between any of the separators. None is empty.
KILN_API std::vector<std::string_view> words_of(std::string_view text, std::string_view separators = white_space);

/// The spelling by which names are compared: trimmed, in lower case, and with `-` for `_` and for a space.
KILN_API std::string canonical_name(std::string_view name);

/// The finite decimal number that is the whole of `text`, in any locale.
KILN_API std::optional<double> read_number(std::string_view text);

/// A user's text for a message: in quotes, on one line, and cut short if it is long.
KILN_API std::string in_quotes(std::string_view text);

/// As "a, b or c".
KILN_API std::string alternatives(const std::vector<std::string_view>& names);

/// The end of a message about an unknown word: "; did you mean 'crop'?" when a known one is close to it, else
/// "; " and `otherwise` when that is given, else nothing.
KILN_API std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& known,
                                  std::string_view otherwise = {});

}  // namespace kiln
