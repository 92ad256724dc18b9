#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Opens one file with the format that it has. Errors and warnings, now and later, call it `name`.
std::unique_ptr<Reader> open_file(const LoadRequest& request, const std::filesystem::path& name);

/// Opens the pictures that match the request's glob as the slices of one volume.
std::unique_ptr<Reader> open_stack(const LoadRequest& request);

}  // namespace kiln::io
