#include "ops/io/format_params.hpp"

#include <fmt/format.h>
#include <kiln/formats/params.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <map>
#include <mutex>

namespace kiln::io {
namespace {

/// What differs between the checks for `load` and for `save`.
struct Direction {
  /// As in "PNG cannot be written".
  std::string_view verb;
  std::span<const Param> (*params_of)(const FileFormat& format);
};

std::span<const Param> save_params_of(const FileFormat& format) { return format.save_params.value_or(no_params); }

const Param* declaration_in(std::span<const Param> params, std::string_view name) {
  const auto found = std::ranges::find(params, name, &Param::name);
  return found == params.end() ? nullptr : &*found;
}

/// The op's declarations, with a format's in place of those of the same name. Both arguments last for ever, and so must
/// the result, since a reader or a writer may keep its Params.
std::span<const Param> overridden(std::span<const Param> of_op, std::span<const Param> of_format) {
  static std::mutex mutex;
  static std::map<std::tuple<const Param*, const Param*, std::size_t>, std::vector<Param>> made;
  const std::scoped_lock lock{mutex};
  std::vector<Param>& params = made[{of_op.data(), of_format.data(), of_format.size()}];
  if (!params.empty()) return params;
  params.assign(of_format.begin(), of_format.end());
  std::ranges::copy_if(of_op, std::back_inserter(params),
                       [&](const Param& param) { return declaration_in(of_format, param.name) == nullptr; });
  return params;
}

/// For a choice that another format has, as "; compression=bc7 applies only to DDS or KTX2".
std::string owners_of_choice(std::string_view name, std::string_view choice, Direction direction) {
  std::vector<std::string_view> owners;
  for (const FileFormat& format : all_file_formats()) {
    const Param* param = declaration_in(direction.params_of(format), name);
    if (param != nullptr && std::ranges::count(words_of(param->choices), choice) > 0) owners.push_back(format.name);
  }
  return owners.empty() ? "" : fmt::format("; {}={} applies only to {}", name, choice, alternatives(owners));
}

/// For a parameter that is set, but that the format does not declare. That is fine if no format declares it, as it then
/// applies to all. A value that is the initial one in every format with the parameter asks for nothing.
void refuse_if_demanded(const FileFormat& format, const Params& given, std::string_view name, Direction direction) {
  std::vector<std::string_view> owners;
  bool is_demand = false;
  for (const FileFormat& other : all_file_formats()) {
    const Param* theirs = declaration_in(direction.params_of(other), name);
    if (theirs == nullptr) continue;
    owners.push_back(other.name);
    const Params initial{std::span{theirs, 1}};
    is_demand = is_demand || !initial.has(name) || initial.spelled(name) != given.spelled(name);
  }
  if (!is_demand) return;
  std::string remedy = owners_of_choice(name, given.spelled(name), direction);
  if (remedy.empty()) remedy = fmt::format("; {} applies only to {}", name, alternatives(owners));
  throw Error(
      fmt::format("{} cannot be {} with {}={}{}", format.name, direction.verb, name, given.spelled(name), remedy));
}

Params params_for(const FileFormat& format, const Params& given, Direction direction) {
  const std::span<const Param> own = direction.params_of(format);
  Params params{overridden(given.declared(), own)};
  for (const Param& param : given.declared()) {
    if (!given.is_set(param.name)) continue;
    const Param* declared = declaration_in(own, param.name);
    if (declared == nullptr && !param.advisory) refuse_if_demanded(format, given, param.name, direction);
    const std::string value = given.spelled(param.name);
    try {
      params.set(param.name, value);
    } catch (const Error& error) {
      const bool is_choice = declared != nullptr && declared->type == ParamType::choice;
      const std::string remedy = is_choice ? "it takes " + alternatives(words_of(declared->choices)) +
                                                 owners_of_choice(param.name, value, direction)
                                           : error.what();
      throw Error(
          fmt::format("{} cannot be {} with {}={}; {}", format.name, direction.verb, param.name, value, remedy));
    }
  }
  for (const Param& param : own) {
    if (!param.required || params.has(param.name)) continue;
    throw Error(fmt::format("{} cannot be {} without the parameter '{}'", format.name, direction.verb, param.name));
  }
  return params;
}

}  // namespace

std::span<const Param> load_params_of(const FileFormat& format) {
  return format.load_params.empty() && !format.load_op.empty() ? drawing_params : format.load_params;
}

Params load_params_for(const FileFormat& format, const Params& load) {
  return params_for(format, load, {"read", load_params_of});
}

Params save_params_for(const FileFormat& format, const Params& save) {
  return format.save_params ? params_for(format, save, {"written", save_params_of}) : save;
}

}  // namespace kiln::io
