// What the gegl program's flags --list-all, --exists and --info answer.

#include <kiln/engine/registry.hpp>

#include "cli/commands.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <set>

namespace kiln::cli {
namespace {

void require_op_name(const Call& call) {
  if (call.operands.empty()) throw UsageError(fmt::format("{}: the name of an op is missing", call.command->name));
}

}  // namespace

void list_op_names(const Call& /*call*/) {
  std::set<std::string> names;
  for (const OpDefinition* op : all_ops()) {
    auto spellings = words_of(op->info.aliases);
    spellings.push_back(op->info.name);
    for (const auto name : spellings) {
      names.insert(fmt::format("{}{}", name.find(':') == std::string_view::npos ? "gegl:" : "", name));
    }
  }
  fmt::print("{}\n", fmt::join(names, "\n"));
}

void require_ops(const Call& call) {
  require_op_name(call);
  for (const auto& name : call.operands) find_op(name);
}

void describe_op(const Call& call) {
  require_op_name(call);
  list_ops(call);
}

}  // namespace kiln::cli
