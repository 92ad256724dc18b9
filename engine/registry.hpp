#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

#include <vector>

namespace kiln {

/// What one plugin brings.
struct Registrations {
  std::vector<OpDefinition> ops;
  std::vector<FileFormat> formats;
};

/// What this thread registers from now on goes there instead, until this is called with null.
void divert_registrations(Registrations* held) noexcept;

/// Registers all of them, or throws Error and registers none.
void register_plugin(const Registrations& plugin);

}  // namespace kiln
