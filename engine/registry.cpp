#include "engine/registry.hpp"

#include "engine/declaration.hpp"
#include "engine/format_params.hpp"
#include "engine/inputs.hpp"
#include "engine/unknown_op.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <set>

namespace kiln {
namespace {

constexpr std::array file_ops{FileOp::load, FileOp::save};

std::string registry_key(std::string_view name) {
  auto key = canonical_name(name);
  for (const std::string_view prefix : {"gegl:", "svg:"}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

/// GIMP's ops keep their prefix, so they are the only built-in ones whose names a plugin may have too.
bool has_gimp_prefix(std::string_view key) { return key.starts_with("gimp:"); }

std::vector<std::string_view> names_of(const OpDefinition& op) {
  auto names = words_of(op.info.aliases);
  names.insert(names.begin(), op.info.name);
  return names;
}

/// All the ops and file formats that the process knows.
struct Registry {
  std::mutex mutex;
  /// Nothing is removed from these three, because nodes point into them.
  std::deque<OpDefinition> definitions;
  std::deque<MergedParams> merged_params;
  /// The lists of inputs of the ops that declare none themselves.
  std::deque<std::vector<NamedInput>> input_lists;

  std::vector<const OpDefinition*> ops;
  /// An entry is null if two ops of the program itself claim its name. They register before `main`, where no error can
  /// be reported.
  std::map<std::string, const OpDefinition*> by_name;
  /// The names of the ops that plugins have brought.
  std::set<std::string> names_from_plugins;
  /// In the order in which their parameters are merged: those of the program by name, and then those of plugins.
  std::vector<FileFormat> formats;
  bool formats_are_merged = false;

  void add(const OpDefinition& op) {
    OpDefinition* kept = &definitions.emplace_back(op);
    ops.push_back(kept);
    if (op.inputs.empty()) kept->inputs = input_lists.emplace_back(standard_inputs(op.info));
    summarise_inputs(*kept);
    for (const auto name : names_of(op)) {
      const OpDefinition*& entry = by_name.try_emplace(registry_key(name), kept).first->second;
      if (entry != kept) entry = nullptr;
    }
  }

  /// The op takes the place of any built-in one of its name.
  void add_from_plugin(const OpDefinition& op) {
    for (const auto name : names_of(op)) {
      if (const auto built_in = by_name.extract(registry_key(name))) std::erase(ops, built_in.mapped());
      names_from_plugins.insert(registry_key(name));
    }
    add(op);
  }

  /// `load` or `save` as it was registered, without the parameters of formats.
  const OpDefinition& original(FileOp op) const {
    return *std::ranges::find(definitions, op_name(op), [](const OpDefinition& each) { return each.info.name; });
  }

  /// Gives `load` and `save` the parameters of any formats that are new. The nodes that exist keep their definitions.
  void merge_formats() {
    const auto is_registered = [&](FileOp op) { return by_name.contains(std::string{op_name(op)}); };
    if (formats_are_merged || !std::ranges::all_of(file_ops, is_registered)) return;
    for (const FileOp op : file_ops) {
      OpDefinition extended = original(op);
      extended.params = merged_params.emplace_back(op, extended.params, formats).all();
      const OpDefinition* kept = &definitions.emplace_back(extended);
      const auto is_outdated = [&](const OpDefinition* each) {
        return each != nullptr && each->expand == kept->expand;
      };
      std::ranges::replace_if(ops, is_outdated, kept);
      for (auto& entry : by_name) {
        if (is_outdated(entry.second)) entry.second = kept;
      }
    }
    formats_are_merged = true;
  }
};

/// Made on first use, because ops register while statics are initialised.
Registry& registry() {
  static Registry instance;
  return instance;
}

thread_local Registrations* held_back = nullptr;

/// Runs a check, and starts its message with the op's name.
void check_named(const OpDefinition& op, void (*check)(const OpDefinition&)) try {
  check(op);
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", op.info.name, error.what()));
}

void check_plugin_op(const OpDefinition& op, std::set<std::string>& taken) {
  for (const auto name : names_of(op)) {
    const std::string key = registry_key(name);
    if (!taken.insert(key).second) throw Error(fmt::format("there is already an op named '{}'", name));
    if (words_of(key, ":").size() < 2) {
      throw Error(fmt::format("the op {} must be named VENDOR:NAME, as in 'acme:{}'", in_quotes(name), key));
    }
  }
  check_named(op, check_declaration);
  if (op.expand == nullptr) throw Error(fmt::format("{}: its definition has no `expand` function", op.info.name));
}

void check_plugin_format(const FileFormat& format, std::vector<FileFormat>& known) {
  for (const FileFormat& other : known) {
    if (canonical_name(other.name) == canonical_name(format.name)) {
      throw Error(fmt::format("there is already a file format named '{}'", other.name));
    }
    const auto theirs = words_of(other.extensions), ours = words_of(format.extensions);
    const auto shared = std::ranges::find_first_of(ours, theirs);
    if (shared != ours.end() && other.create != nullptr && format.create != nullptr) {
      throw Error(fmt::format("{}: {} files are already written as {}", format.name, *shared, other.name));
    }
  }
  if (format.create != nullptr && format.stored_format == nullptr) {
    throw Error(fmt::format("{}: a file format with `create` needs `stored_format` too", format.name));
  }
  for (const FileOp op : file_ops) refuse_common_params(op, registry().original(op).params, format, known);
  known.push_back(format);
  for (const FileOp op : file_ops) const MergedParams trial{op, registry().original(op).params, known};
}

}  // namespace

void register_op(const OpDefinition& op) noexcept {
  if (held_back != nullptr) return held_back->ops.push_back(op);
  const std::scoped_lock lock{registry().mutex};
  registry().add(op);
}

RegisterFileFormat::RegisterFileFormat(const FileFormat& format) noexcept {
  if (held_back != nullptr) {
    held_back->formats.push_back(format);
  } else {
    const std::scoped_lock lock{registry().mutex};
    auto& formats = registry().formats;
    const auto later = std::ranges::find_if(formats, [&](const FileFormat& each) { return each.name > format.name; });
    formats.insert(later, format);
    registry().formats_are_merged = false;
  }
}

void divert_registrations(Registrations* held) noexcept { held_back = held; }

void register_plugin(const Registrations& plugin) {
  if (plugin.ops.empty() && plugin.formats.empty()) throw Error("it is no plugin: it registers no op or file format");
  const std::scoped_lock lock{registry().mutex};
  std::set<std::string> names = registry().names_from_plugins;
  for (const auto& entry : registry().by_name) {
    if (!has_gimp_prefix(entry.first)) names.insert(entry.first);
  }
  std::vector<FileFormat> formats = registry().formats;
  for (const OpDefinition& op : plugin.ops) check_plugin_op(op, names);
  for (const FileFormat& format : plugin.formats) check_plugin_format(format, formats);

  for (const OpDefinition& op : plugin.ops) registry().add_from_plugin(op);
  registry().formats = std::move(formats);
  if (!plugin.formats.empty()) registry().formats_are_merged = false;
}

std::vector<const OpDefinition*> all_ops() {
  const std::scoped_lock lock{registry().mutex};
  registry().merge_formats();
  std::vector<const OpDefinition*> ops = registry().ops;
  std::ranges::sort(ops, {}, [](const OpDefinition* op) { return op->info.name; });
  return ops;
}

const OpDefinition& find_op(std::string_view name) {
  const std::scoped_lock lock{registry().mutex};
  registry().merge_formats();
  const auto key = registry_key(name);
  if (const auto found = registry().by_name.find(key); found != registry().by_name.end()) {
    if (found->second == nullptr) throw Error(fmt::format("two ops are named {}: rename one", in_quotes(name)));
    check_named(*found->second, check_inputs);  // the program's own ops register where no error can be reported
    return *found->second;
  }
  std::vector<std::string_view> names;
  for (const auto& entry : registry().by_name) names.emplace_back(entry.first);
  throw Error(unknown_op_message(name, key, names));
}

std::vector<FileFormat> all_file_formats() {
  const std::scoped_lock lock{registry().mutex};
  std::vector<FileFormat> formats = registry().formats;
  std::ranges::sort(formats, {}, &FileFormat::name);
  return formats;
}

}  // namespace kiln
