#include "engine/plugins.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/words.hpp>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

namespace kiln {
namespace {

std::string bytes_of_shared_object(const std::filesystem::path& file) {
  constexpr std::string_view elf_magic = "\177ELF";
  std::error_code unreadable;
  if (std::filesystem::is_directory(file, unreadable)) throw Error("it is a folder; list those in KILN_PLUGIN_PATH");
  std::ifstream stream{file, std::ios::binary};
  if (!stream) throw Error(fmt::format("cannot open the plugin: {}", std::strerror(errno)));
  std::string start(elf_magic.size(), '\0');
  stream.read(start.data(), std::ssize(start));
  if (start != elf_magic) throw Error("it is no plugin: it is not a shared object");
  std::ostringstream rest;
  rest << stream.rdbuf();
  return std::move(rest).str();
}

/// Checks a file before it is opened, because opening a shared object runs its code. It must be a kiln plugin, and must
/// have been built for the same layout of our types.
void require_our_abi(const std::filesystem::path& file) {
  const std::string_view mark = detail::abi_mark, opening = mark.substr(0, mark.find('<') + 1);
  constexpr std::size_t most_digits = 8;
  const std::string bytes = bytes_of_shared_object(file);
  const std::size_t found = bytes.find(opening);
  if (found == std::string::npos) throw Error("it is no plugin: it was not built against kiln's headers");
  const std::string rest = bytes.substr(found + opening.size(), most_digits), theirs = rest.substr(0, rest.find('>'));
  if (theirs != KILN_ABI_VERSION) {
    throw Error(
        fmt::format("it was built for ABI version {}, and kiln {} has version {}: build it again with this kiln",
                    theirs, version(), KILN_ABI_VERSION));
  }
}

}  // namespace

const Registrations& open_shared_object(const std::filesystem::path& file) {
  static std::mutex mutex;
  // A shared object registers only when it is first opened, so what it brought is remembered.
  static std::map<void*, Registrations> offered;

  require_our_abi(file);
  const std::scoped_lock lock{mutex};
  const std::filesystem::path whole = absolute(file);  // given a bare name, dlopen would search the system's folders
  Registrations found;
  divert_registrations(&found);
  void* handle = dlopen(whole.c_str(), RTLD_NOW | RTLD_LOCAL);
  divert_registrations(nullptr);
  if (handle == nullptr) throw Error(fmt::format("cannot load the plugin: {}", dlerror()));
  return offered.try_emplace(handle, std::move(found)).first->second;
}

void load_plugin(const std::filesystem::path& file) {
  static std::mutex mutex;
  static std::set<const Registrations*> accepted;
  naming(file, [&] {
    const Registrations& plugin = open_shared_object(file);
    const std::scoped_lock lock{mutex};
    if (accepted.contains(&plugin)) return;
    register_plugin(plugin);
    accepted.insert(&plugin);
  });
}

void load_plugin_path() {
  const char* folders = std::getenv("KILN_PLUGIN_PATH");
  for (const auto folder : words_of(folders != nullptr ? folders : "", ":")) {
    std::error_code missing;
    const std::set<std::filesystem::path> files{std::filesystem::directory_iterator{folder, missing}, {}};
    for (const auto& file : files) {
      if (file.extension() == ".so") load_plugin(file);
    }
  }
}

}  // namespace kiln
