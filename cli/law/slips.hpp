#pragma once

#include <kiln/engine/op.hpp>

#include <string>
#include <vector>

namespace kiln::law {

/// A sentence for each slip in an op's declaration that does not keep it from loading, such as a missing summary or a
/// parameter that no value can be given.
std::vector<std::string> slips_in(const OpDefinition& op);

}  // namespace kiln::law
