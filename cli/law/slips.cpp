#include "cli/law/slips.hpp"

#include "cli/law/trials.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

namespace kiln::law {
namespace {

/// What is wrong with a parameter's declaration. Each sentence follows its name.
std::vector<std::string_view> slips_in_param(const Param& param) {
  std::vector<std::string_view> slips;
  if (param.name.empty() || param.name.find_first_of("=[] ") != std::string_view::npos) {
    slips.emplace_back("needs a name in lower case with hyphens");
  }
  if (param.doc.empty()) slips.emplace_back("has no `doc`, so help cannot explain it");
  if (param.min > param.max) slips.emplace_back("has a `min` above its `max`, so it takes no value");
  if (param.type == ParamType::choice && words_of(param.choices).empty()) {
    slips.emplace_back("is a choice without `choices`; list their names there, separated by spaces");
  }
  if (param.type != ParamType::choice && !param.choices.empty()) {
    slips.emplace_back("has `choices`, which count only with `.type = ParamType::choice`");
  }
  if (param.choices.find(',') != std::string_view::npos) {
    slips.emplace_back("has a comma in its `choices`, which are separated by spaces alone");
  }
  return slips;
}

}  // namespace

std::vector<std::string> slips_in(const OpDefinition& op) {
  std::vector<std::string> slips;
  if (op.info.summary.empty()) slips.emplace_back("its `info` has no `summary`, so help cannot explain it");
  for (const NamedInput& input : op.inputs) {
    if (input.doc.empty())
      slips.push_back(fmt::format("the input '{}' has no `doc`, so help cannot explain it", input.name));
  }
  for (const Param& param : op.params) {
    for (const auto slip : slips_in_param(param))
      slips.push_back(fmt::format("the parameter '{}' {}", param.name, slip));
    // Setting it also follows its `sets`.
    try {
      if (const auto example = example_of(param)) Params{op.params}.set(param.name, *example);
    } catch (const Error& error) {
      slips.push_back(fmt::format("the parameter '{}' cannot be set to its `example`: {}", param.name, error.what()));
    }
  }
  return slips;
}

}  // namespace kiln::law
