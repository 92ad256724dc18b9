#pragma once

#include <kiln/engine/file_format.hpp>

#include <string>

namespace kiln::cli {

/// What this build can do with a format, as "read and write". It loads the format's module, if there is one.
std::string support_for(const FileFormat& format);

}  // namespace kiln::cli
