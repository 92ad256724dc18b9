#pragma once

#include <kiln/engine/op.hpp>

#include <filesystem>
#include <string_view>
#include <vector>

// The ops of the whole process. These functions may be called from any thread, and an op is never removed.

namespace kiln {

/// Every op, sorted by name.
KILN_API std::vector<const OpDefinition*> all_ops();

/// Looks up a name or alias, ignoring letter case and a `gegl:` or `svg:` prefix; `_` equals `-`.
/// Throws Error, with a suggestion, when there is no such op.
KILN_API const OpDefinition& find_op(std::string_view name);

/// Adds the ops and file formats of a plugin, for the life of the process. Loading it again does nothing.
/// Throws Error, and then adds none of them, if the file is no plugin or was built for another KILN_ABI_VERSION, or if
/// a name is taken or a declaration is wrong.
KILN_API void load_plugin(const std::filesystem::path& file);

/// Loads each `.so` file in the folders that the variable KILN_PLUGIN_PATH lists, between colons. Empty entries and
/// missing folders are passed over. The library loads no plugin unless one of these two functions is called.
KILN_API void load_plugin_path();

}  // namespace kiln
