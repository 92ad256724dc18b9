#include <kiln/engine/module.hpp>

#include "engine/plugins.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <mutex>

namespace kiln {
namespace {

/// The folder of the kiln library, wherever it was moved. The tests and the benchmark contain the library's code, and
/// lie in `bin` beside its `lib`.
std::filesystem::path library_folder() {
  static const char in_this_library = 0;
  Dl_info symbol{};
  link_map* library = nullptr;
  dladdr1(&in_this_library, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP);
  const bool is_main_program = library == nullptr || std::string_view{library->l_name}.empty();
  if (is_main_program) return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
  std::array<char, PATH_MAX> folder{};
  dlinfo(library, RTLD_DI_ORIGIN, folder.data());
  return folder.data();
}

/// `wanted` names the format or the op that it is needed for.
const Registrations& open_module(const Module& module, std::string_view wanted) {
  const auto file = library_folder() / fmt::format("libkiln-{}.so.{}", module.name, KILN_ABI_VERSION);
  if (std::error_code missing; !exists(file, missing)) {
    throw MissingModule(
        fmt::format("this kiln has no support for {}, since it lacks {}; install the package {} and build "
                    "kiln again",
                    wanted, file.lexically_normal().string(), module.package),
        module.package);
  }
  try {
    return open_shared_object(file);
  } catch (const Error& error) {
    throw MissingModule(
        fmt::format("the module for {}, which needs the libraries of the package {}, cannot be used: {}", wanted,
                    module.package, error.what()),
        module.package);
  }
}

/// Opening a module reads its whole file, so that is done only once.
const Registrations& contents_of(const Module& module, std::string_view wanted) {
  static std::mutex mutex;
  static std::map<std::string, const Registrations*> opened;
  const std::scoped_lock lock{mutex};
  const Registrations*& contents = opened[std::string{module.name}];
  if (contents == nullptr) contents = &open_module(module, wanted);
  return *contents;
}

template <class Entry, class NameOf>
const Entry& entry_named(std::string_view name, const std::vector<Entry>& entries, NameOf name_of) {
  const auto found = std::ranges::find(entries, name, name_of);
  if (found == entries.end()) throw Error(fmt::format("the module for {} does not register it", name));
  return *found;
}

}  // namespace

const FileFormat& format_in(const Module& module, std::string_view name) {
  return entry_named(name, contents_of(module, name).formats, &FileFormat::name);
}

const OpDefinition& op_in(const Module& module, std::string_view name) {
  return entry_named(name, contents_of(module, name).ops, [](const OpDefinition& op) { return op.info.name; });
}

}  // namespace kiln
