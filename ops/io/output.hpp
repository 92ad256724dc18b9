#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/support/name_pattern.hpp>

namespace kiln::io {

/// What messages call a target.
std::filesystem::path output_name(const std::filesystem::path& target);

/// Writes the levels to `request.target`, or to a file per level or slice if its name is a pattern. `request.path` and
/// `request.sink` are not used. No file has its name before `publish()`, and errors and warnings name the file.
std::unique_ptr<Writer> open_output(const FileFormat& format, SaveRequest request);

}  // namespace kiln::io
