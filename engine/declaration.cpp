#include "engine/declaration.hpp"

#include "engine/inputs.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln {
namespace {

bool is_node_setting(std::string_view name) { return name == "id" || name == "device" || name == "ref"; }

void check_params(const OpDefinition& op) {
  const Params initial{op.params};
  for (const Param& param : op.params) {
    const std::string name = canonical_name(param.name);
    if (is_node_setting(name) || name == "input" || name == "aux") {
      throw Error(fmt::format("every node takes '{}', so no parameter can have that name", name));
    }
    if (&initial.declaration(name) != &param) throw Error(fmt::format("it has two parameters named '{}'", name));
  }
}

void check_input_name(const OpDefinition& op, std::size_t index) {
  const std::string_view name = op.inputs[index].name;
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string_view::npos) {
    throw Error(fmt::format("the name of an input is in lower case with hyphens, which {} is not", in_quotes(name)));
  }
  if (is_node_setting(name)) throw Error(fmt::format("every node takes '{}', so no input can have that name", name));
  if (std::ranges::count(op.inputs, name, &NamedInput::name) > 1) {
    throw Error(fmt::format("it has two inputs named '{}'", name));
  }
  if (std::ranges::any_of(op.params, [&](const Param& param) { return canonical_name(param.name) == name; })) {
    throw Error(fmt::format("it has an input and a parameter named '{}'; rename one", name));
  }
  const bool is_main = index == 0 && has_main_input(op);
  if (name == "input" && !is_main) {
    throw Error("'input' names the main input, so it must come first, and `info` cannot set `.input = Pad::absent`");
  }
  if (name == "aux" && is_main) {
    throw Error("'aux' cannot be the main input; list 'input' before it, or set `.input = Pad::absent` in `info`");
  }
}

}  // namespace

void check_inputs(const OpDefinition& op) {
  if (op.inputs.empty()) return;
  for (std::size_t index = 0; index < op.inputs.size(); ++index) check_input_name(op, index);

  OpDefinition listed = op;
  summarise_inputs(listed);
  const OpInfo defaults{};
  if ((op.info.input != defaults.input && op.info.input != listed.info.input) ||
      (op.info.aux != defaults.aux && op.info.aux != listed.info.aux)) {
    throw Error("`.input` or `.aux` in its `info` disagrees with its list of `inputs`; leave them out of `info`");
  }
}

void check_declaration(const OpDefinition& op) {
  check_params(op);
  check_inputs(op);
}

}  // namespace kiln
