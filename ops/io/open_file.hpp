#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Opens one file with the format that it has. `request.source` may be null, and is then opened from `request.path`.
/// Errors and warnings, now and later, call the file `name`.
std::unique_ptr<Reader> open_file(LoadRequest request, const std::filesystem::path& name);

}  // namespace kiln::io
