#pragma once

#include <kiln/engine/params.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

// GEGL's XML has an element for a curve. It sets three parameters: NAME, with the x and y of each point, and the
// numbers NAME-ymin and NAME-ymax.

namespace kiln {

inline constexpr std::array<std::string_view, 2> curve_limits{"ymin", "ymax"};

inline std::string limit_of_curve(std::string_view curve, std::string_view limit) {
  return canonical_name(curve).append("-").append(limit);
}

/// Whether a parameter holds a curve. The op must declare a parameter of this name.
inline bool is_curve(const Params& params, std::string_view name) {
  return params.declaration(name).type == ParamType::numbers && std::ranges::all_of(curve_limits, [&](auto limit) {
           return std::ranges::count(params.declared(), limit_of_curve(name, limit), &Param::name) == 1;
         });
}

}  // namespace kiln
