#include <kiln/engine/format_module.hpp>

#include "engine/plugins.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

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

FileFormat open_format_module(const FormatModule& module) {
  const auto file = library_folder() / fmt::format("libkiln-{}.so.{}", module.name, KILN_ABI_VERSION);
  if (std::error_code missing; !exists(file, missing)) {
    throw Error(
        fmt::format("this kiln has no support for {}, since it lacks {}; install the package {} and build "
                    "kiln again",
                    module.format, file.lexically_normal().string(), module.package));
  }
  try {
    for (const FileFormat& format : open_shared_object(file).formats) {
      if (format.name == module.format) return format;
    }
    throw Error("it does not register that format");
  } catch (const Error& error) {
    throw Error(fmt::format("the module for {}, which needs the libraries of the package {}, cannot be used: {}",
                            module.format, module.package, error.what()));
  }
}

}  // namespace

const FileFormat& load_format_module(const FormatModule& module) {
  static std::mutex mutex;
  static std::map<std::string, FileFormat, std::less<>> loaded;
  const std::scoped_lock lock{mutex};
  if (const auto found = loaded.find(module.name); found != loaded.end()) return found->second;
  return loaded.emplace(module.name, open_format_module(module)).first->second;
}

}  // namespace kiln
