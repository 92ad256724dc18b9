#include <kiln/engine/registry.hpp>

#include "cli/commands.hpp"
#include "engine/words.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <set>

namespace kiln::cli {
namespace {

/// As on PATH, a folder that does not exist is passed over.
void load_plugin_folders(std::string_view folders) {
  for (const auto folder : words_of(folders, ":")) {
    std::error_code missing;
    const std::set<std::filesystem::path> files{std::filesystem::directory_iterator{folder, missing}, {}};
    for (const auto& file : files) {
      if (file.extension() == ".so") load_plugin(file);
    }
  }
}

void perform(const Call& call) {
  if (call.answer.empty()) {
    if (const char* folders = std::getenv("KILN_PLUGIN_PATH")) load_plugin_folders(folders);
    for (const auto& plugin : call.plugins) load_plugin(plugin);
    call.command->run(call);
  } else {
    fmt::print("{}", call.answer);
  }
  if (std::fflush(stdout) != 0) throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

int fail(int status, const char* message) {
  std::fprintf(stderr, "kiln: %s\n", message);
  return status;
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) {
  using namespace kiln::cli;
  // A limit on file sizes then fails a write, which is cleaned up, instead of killing the program.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    perform(parse_call({argv + 1, argv + argc}));
    return 0;
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory; try a smaller --memory, --tile or --roi");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}
