#include "engine/inputs.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln {

std::vector<NamedInput> standard_inputs(const OpInfo& info) {
  std::vector<NamedInput> inputs;
  if (info.input != Pad::absent) {
    inputs.push_back({.name = "input", .optional = info.input == Pad::optional, .doc = "The image to work on."});
  }
  if (info.aux != Pad::absent) {
    inputs.push_back({.name = "aux", .optional = info.aux == Pad::optional, .doc = "The second image."});
  }
  return inputs;
}

void summarise_inputs(OpDefinition& op) {
  const auto pad = [&](std::string_view name) {
    const auto index = find_input(op, name);
    if (!index) return Pad::absent;
    return op.inputs[*index].optional ? Pad::optional : Pad::required;
  };
  op.info.input = pad("input");
  op.info.aux = pad("aux");
}

std::optional<std::size_t> find_input(const OpDefinition& op, std::string_view name) {
  const std::string wanted = canonical_name(name);
  if (wanted == "input" && has_main_input(op)) return 0;
  const auto found =
      std::ranges::find(op.inputs, wanted, [](const NamedInput& input) { return canonical_name(input.name); });
  if (found == op.inputs.end()) return std::nullopt;
  return found - op.inputs.begin();
}

std::size_t input_index(const OpDefinition& op, std::string_view name) {
  if (const auto index = find_input(op, name)) return *index;
  if (op.inputs.empty()) throw Error("it is a source, and takes no input");
  if (op.inputs.size() == 1 && has_main_input(op)) {
    throw Error(fmt::format("it takes no second input ({})", in_quotes(name)));
  }
  std::vector<std::string_view> names;
  for (const NamedInput& input : op.inputs) names.push_back(input.name);
  throw Error(fmt::format("it has no input named {}; use {}", in_quotes(name), alternatives(names)));
}

}  // namespace kiln
