#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

#include <vector>

namespace kiln {

/// The ops and file formats that one plugin registers.
struct Registrations {
  std::vector<OpDefinition> ops;
  std::vector<FileFormat> formats;
};

/// Collects this thread's registrations in `held` instead of the registry, until it is called again with null.
void divert_registrations(Registrations* held) noexcept;

/// Registers all of them, or throws Error and registers none.
void register_plugin(const Registrations& plugin);

}  // namespace kiln
