#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace kiln::cli {

using Json = nlohmann::ordered_json;

/// Indented and ending in a newline. File names need not be UTF-8, so bytes that are not are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class T>
Json json_or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace kiln::cli
