#pragma once

#include <kiln/engine/file_format.hpp>

#include <string_view>

namespace kiln::io {

/// Under this key of `Metadata::extra` a stack lists the paths of its slices, parted by a byte that no path has.
inline constexpr const char* stack_files_key = "stack:files";
inline constexpr std::string_view stack_files_separator{"\0", 1};

/// Opens the pictures that match the request's glob as the slices of one volume.
std::unique_ptr<Reader> open_stack(const LoadRequest& request);

}  // namespace kiln::io
