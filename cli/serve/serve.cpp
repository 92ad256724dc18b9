#include "cli/commands.hpp"
#include "cli/serve/routes.hpp"
#include "cli/stop_signals.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace kiln::cli {

void serve_preview(const Call& call) {
  serve::Routes routes{call};
  const serve::HttpServer server{call.port, [&](const serve::Request& request) { return routes.answer(request); }};
  const StopSignals signals;
  std::puts(server.address().c_str());
  std::fflush(stdout);
  if (isatty(STDERR_FILENO) != 0) std::fputs("Open this address in a browser. Ctrl-C stops kiln.\n", stderr);
  StopSignals::await_stop();
  routes.close();
  std::_Exit(0);  // rather than wait for the browser to close its idle connections
}

}  // namespace kiln::cli
