#pragma once

#include "cli/json.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::cli {

/// Null when there is no such op.
const OpDefinition* op_named(std::string_view name);

/// Prints what an op does, with its inputs and parameters.
void print_op(const OpDefinition& op);

/// An op and its parameters, as `kiln ops --json` lists them.
Json op_json(const OpDefinition& op);

}  // namespace kiln::cli
