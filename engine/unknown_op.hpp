#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// The message for a name that no op has. `key` is that name as the registry spells it, and `known` are the ops' keys.
std::string unknown_op_message(std::string_view name, std::string_view key, const std::vector<std::string_view>& known);

}  // namespace kiln
