#include <kiln/engine/registry.hpp>

#include "engine/words.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

namespace kiln {
namespace {

struct OpRegistry {
  /// Recursive because a plugin registers its ops while `load_plugin` holds it.
  std::recursive_mutex mutex;
  std::deque<OpDefinition> ops;
  std::map<std::string, const OpDefinition*> by_name;
  /// The names that were already taken when an op asked for them.
  std::vector<std::string> clashes;
};

/// Made on first use, because ops register while statics are initialised.
OpRegistry& op_registry() {
  static OpRegistry registry;
  return registry;
}

std::string registry_key(std::string_view name) {
  auto key = canonical_name(name);
  for (const std::string_view prefix : {"gegl:", "svg:"}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

}  // namespace

void register_op(const OpDefinition& op) noexcept {
  auto& registry = op_registry();
  const std::scoped_lock lock{registry.mutex};
  auto names = words_of(op.info.aliases);
  names.push_back(op.info.name);
  for (const auto name : names) {
    if (!registry.by_name.contains(registry_key(name))) continue;
    registry.clashes.emplace_back(name);
    return;
  }
  const auto& kept = registry.ops.emplace_back(op);
  for (const auto name : names) registry.by_name.emplace(registry_key(name), &kept);
}

std::vector<const OpDefinition*> all_ops() {
  auto& registry = op_registry();
  const std::scoped_lock lock{registry.mutex};
  std::vector<const OpDefinition*> ops;
  for (const auto& op : registry.ops) ops.push_back(&op);
  std::ranges::sort(ops, {}, [](const OpDefinition* op) { return op->info.name; });
  return ops;
}

const OpDefinition& find_op(std::string_view name) {
  auto& registry = op_registry();
  const std::scoped_lock lock{registry.mutex};
  const auto key = registry_key(name);
  if (const auto found = registry.by_name.find(key); found != registry.by_name.end()) return *found->second;
  std::vector<std::string_view> names;
  for (const auto& entry : registry.by_name) names.emplace_back(entry.first);
  throw Error(fmt::format("unknown op {}{}", in_quotes(name), did_you_mean(key, names, "'kiln ops' lists them all")));
}

void load_plugin(const std::filesystem::path& file) {
  auto& registry = op_registry();
  const std::scoped_lock lock{registry.mutex};
  registry.clashes.clear();
  // Given a bare name, dlopen would search the system's folders instead of the working one.
  if (dlopen(("." / file).c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    throw Error(fmt::format("cannot load the plugin: {}", dlerror()));
  }
  if (!registry.clashes.empty()) {
    throw Error(
        fmt::format("{}: there is already an op named '{}'", file.string(), fmt::join(registry.clashes, "', '")));
  }
}

}  // namespace kiln
