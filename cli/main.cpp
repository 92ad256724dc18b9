#include <kiln/engine/registry.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace kiln::cli {
namespace {

/// Returns the exit status.
int run_command(const Call& call) try {
  load_plugin_path();
  for (const auto& plugin : call.plugins) load_plugin(plugin);
  call.command->run(call);
  return 0;
} catch (const AnswerIsNo&) {
  return status_of_failure;
}

int perform(const Call& call) {
  fmt::print("{}", call.answer);
  const int status = call.answer.empty() ? run_command(call) : 0;
  if (std::fflush(stdout) != 0) throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  return status;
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
  int error_status = status_of_failure;
  try {
    const Call call = parse_call({argv + 1, argv + argc});
    error_status = call.command->error_status;
    return perform(call);
  } catch (const UsageError& error) {
    return fail(status_of_wrong_call, error.what());
  } catch (const std::bad_alloc&) {
    return fail(error_status, "out of memory; try a smaller --memory, --tile or --roi");
  } catch (const std::exception& error) {
    return fail(error_status, error.what());
  }
}
