#pragma once

#include <span>
#include <string>

namespace kiln::cli {

/// Lists the other tools' words, commands, flags, ops, parameters and file formats that match all these words, under a
/// heading for each kind. It is empty if nothing does.
std::string search_help(std::span<const std::string> words);

}  // namespace kiln::cli
