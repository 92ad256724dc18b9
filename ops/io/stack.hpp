#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Whether the path holds `*`, `?` or `[` and is not simply the name of a file.
bool is_glob(const std::filesystem::path& path);

/// The files that match, in natural order: slice9 before slice10. Throws Error when there are none.
std::vector<std::filesystem::path> matching_files(const std::filesystem::path& glob, const Sandbox& sandbox);

/// Opens one file with the format that it has. Errors and warnings, now and later, call it `name`.
std::unique_ptr<Reader> open_file(const LoadRequest& request, const std::filesystem::path& name);

/// Opens the pictures that match the request's glob as the slices of one volume.
std::unique_ptr<Reader> open_stack(const LoadRequest& request);

}  // namespace kiln::io
