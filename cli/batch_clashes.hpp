#pragma once

#include "cli/call.hpp"

namespace kiln::cli {

/// Throws UsageError if a batch would lose a file: if two outputs would be one file, or an output or the report would
/// replace a file that is read. Only a pattern that spells the name of every input may replace the inputs.
void refuse_clashes(const Call& call, std::span<const std::string> inputs, std::span<const std::string> patterns);

}  // namespace kiln::cli
