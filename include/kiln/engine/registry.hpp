#pragma once

#include <kiln/engine/op.hpp>

#include <filesystem>
#include <string_view>
#include <vector>

namespace kiln {

/// Every op, sorted by name.
std::vector<const OpDefinition*> all_ops();

/// Looks up a name or alias, ignoring letter case and a `gegl:` or `svg:` prefix; `_` equals `-`.
/// Throws Error, with a suggestion, when there is no such op.
const OpDefinition& find_op(std::string_view name);

/// Loads a shared object, whose ops and file formats register themselves. It is never unloaded.
void load_plugin(const std::filesystem::path& file);

}  // namespace kiln
