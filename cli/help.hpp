#pragma once

#include "cli/commands.hpp"
#include "cli/flags.hpp"

#include <string>

namespace kiln::cli {

/// As "kiln batch".
std::string title_of(const Command& command);

/// The help of the unnamed command is the program's. The man page and the completion for bash are made from it.
std::string help_text(const Command& command);

// Each of these is one line of help, in two columns.
std::string help_row(std::string_view left, std::string_view right);
std::string usage_row(const Command& command);
std::string flag_row(const Flag& flag);

}  // namespace kiln::cli
