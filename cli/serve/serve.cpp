#include "cli/commands.hpp"
#include "cli/serve/routes.hpp"

#include <unistd.h>

#include <semaphore.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace kiln::cli {
namespace {

/// A semaphore is among the few things that a signal's handler may touch, on whichever thread it runs.
sem_t stop_asked;

/// The first signal lets a download clear its files away. A second ends the program at once.
void catch_stop_signals() {
  sem_init(&stop_asked, 0, 0);
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { sem_post(&stop_asked); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace

void serve_preview(const Call& call) {
  serve::Routes routes{call};
  const serve::HttpServer server{call.port, [&](const serve::Request& request) { return routes.answer(request); }};
  catch_stop_signals();
  std::puts(server.address().c_str());
  std::fflush(stdout);
  if (isatty(STDERR_FILENO) != 0) std::fputs("Open this address in a browser. Ctrl-C stops kiln.\n", stderr);
  while (sem_wait(&stop_asked) != 0) continue;
  routes.close();
  std::_Exit(0);  // rather than wait for the browser to close its idle connections
}

}  // namespace kiln::cli
