#pragma once

#include "engine/registry.hpp"

#include <filesystem>

namespace kiln {

/// Opens a plugin or a module for the life of the process, and returns what it offers without registering any of it.
/// The same file always gives the same object. Throws Error if it was not built for this kiln, or cannot be loaded.
const Registrations& open_shared_object(const std::filesystem::path& file);

}  // namespace kiln
