#pragma once

#include "cli/json.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::cli {

/// An op and its parameters, as `kiln ops --json` lists them.
Json op_json(const OpDefinition& op);

}  // namespace kiln::cli
