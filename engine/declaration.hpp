#pragma once

#include <kiln/engine/op.hpp>

namespace kiln {

/// Throws Error, which says what to change, if there is a mistake in what an op declares.
void check_declaration(const OpDefinition& op);

/// The same for its list of inputs alone.
void check_inputs(const OpDefinition& op);

}  // namespace kiln
