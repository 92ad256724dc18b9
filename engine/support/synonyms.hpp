#pragma once

#include <string_view>
#include <vector>

namespace kiln {

/// What kiln may call a parameter or a choice that other tools know by this canonical name, the likeliest first.
std::vector<std::string_view> synonyms_of(std::string_view name);

}  // namespace kiln
