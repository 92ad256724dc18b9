#pragma once

#include <kiln/engine/op.hpp>

#include <optional>
#include <string_view>
#include <vector>

// An op declares its inputs as a list, or else by `OpInfo::input` and `OpInfo::aux`. The registry fills in whichever is
// missing, so the rest of the engine reads only the list.

namespace kiln {

/// The list that `OpInfo::input` and `OpInfo::aux` stand for.
std::vector<NamedInput> standard_inputs(const OpInfo& info);

/// Sets `info.input` and `info.aux` to what the op's list says.
void summarise_inputs(OpDefinition& op);

/// Whether the op's first input is the one that a chain feeds.
inline bool has_main_input(const OpDefinition& op) { return op.info.input != Pad::absent; }

/// The place of an input in the op's list. The main input answers to `input` as well as to its own name.
std::optional<std::size_t> find_input(const OpDefinition& op, std::string_view name);

/// The same, but throws Error, which names the inputs that there are, if the op has none of this name.
std::size_t input_index(const OpDefinition& op, std::string_view name);

}  // namespace kiln
