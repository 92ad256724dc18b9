#pragma once

#include "cli/commands.hpp"

#include <string>

namespace kiln::cli {

/// As "kiln batch".
std::string title_of(const Command& command);

/// The help of the unnamed command is the program's. The man page and the completion for bash are made from it.
std::string help_text(const Command& command);

}  // namespace kiln::cli
