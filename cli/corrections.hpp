#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// Help for a command line that is written as another tool's would be. Nothing here runs a command: a guess at which
// file is the output could destroy one.

namespace kiln::cli {

/// Whether a word is spelled as the name of a file with an extension, which no op and no value of a geometry is.
bool looks_like_file(std::string_view word);

/// The end of a message, with the whole command that these arguments seem to mean. It is empty unless every one of
/// them is understood.
std::optional<std::string> corrected_command(std::span<const std::string> arguments);

/// The end of a message about an op, or another tool's word for one, that stands outside the chain. `next` is the
/// argument after it. It is empty for any other word.
std::optional<std::string> advice_on_stray_op(std::string_view word, std::string_view next = {});

}  // namespace kiln::cli
