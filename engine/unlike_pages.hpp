#pragma once

#include <kiln/engine/image_info.hpp>

#include <string>

namespace kiln {

/// The key of `Metadata::extra` in which `load` notes the `FileContents::unlike_pages` of a file.
inline constexpr const char* unlike_pages_key = "load:unlike-pages";

/// The number of pages of an image's file, if they cannot be stacked as the slices of one volume. Otherwise 0.
inline std::int64_t unlike_pages_of(const Metadata& metadata) {
  const auto noted = metadata.extra.find(unlike_pages_key);
  return noted == metadata.extra.end() ? 0 : std::stoll(noted->second);
}

}  // namespace kiln
