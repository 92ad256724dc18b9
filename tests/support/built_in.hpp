#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::test {

/// Whether an op is kiln's own, rather than one of a test or a plugin. Only those from GIMP have a prefix.
inline bool is_built_in(const OpDefinition& op) {
  return op.info.name.starts_with("gimp:") || op.info.name.find(':') == std::string_view::npos;
}

}  // namespace kiln::test
