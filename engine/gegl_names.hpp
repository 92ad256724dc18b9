#pragma once

#include <string_view>

// What GEGL has, so that a message can tell a missing feature from a misspelling. Names are canonical, with no prefix.

namespace kiln {

bool is_gegl_op(std::string_view name);

inline bool is_gegl_sampler(std::string_view name) {
  return name == "nearest" || name == "linear" || name == "cubic" || name == "nohalo" || name == "lohalo";
}

}  // namespace kiln
