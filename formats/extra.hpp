#pragma once

#include <kiln/engine/image_info.hpp>

#include <string_view>

namespace kiln::io {

/// The value of a key of `Metadata::extra`; empty if there is none.
inline std::string_view extra_text(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.extra.find(key);
  return found == metadata.extra.end() ? std::string_view{} : found->second;
}

}  // namespace kiln::io
