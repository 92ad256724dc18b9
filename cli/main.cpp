#include <kiln/engine/registry.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace kiln::cli {
namespace {

void perform(const Call& call) {
  if (call.answer.empty()) {
    load_plugin_path();
    for (const auto& plugin : call.plugins) load_plugin(plugin);
    call.command->run(call);
  } else {
    fmt::print("{}", call.answer);
  }
  if (std::fflush(stdout) != 0) throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

int fail(int status, const char* message) {
  tell(message);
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
