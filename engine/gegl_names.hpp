#pragma once

#include <string_view>

// The names that GEGL knows, canonical and unprefixed. With them a message can tell a missing feature from a typo.

namespace kiln {

bool is_gegl_op(std::string_view name);

}  // namespace kiln
