#pragma once

#include "cli/call.hpp"

#include <span>
#include <string>

namespace kiln::cli {

struct Flag {
  /// The Flags that a command needs to take it; 0 when all do.
  unsigned group;
  const char* names;
  /// What its value is called in the help; null when it has none.
  const char* value;
  const char* help;
  /// Called for each time that it is given, in order.
  void (*read)(Call& call, const std::string& text);
};

/// In the order of the help.
std::span<const Flag> all_flags();

/// The flag with this short or long name, or null.
const Flag* find_flag(std::string_view name);

/// As "--output".
std::string_view long_name(const Flag& flag);

}  // namespace kiln::cli
