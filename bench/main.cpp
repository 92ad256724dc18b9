// kiln-bench DEVICE [only=TEXT] [ROLE=FILE]...      scripts/bench runs it beside the peers.

#include "bench/bench.hpp"

#include <fmt/format.h>

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    std::map<std::string, std::string> named;
    for (const std::string& argument : arguments) {
      const std::size_t equals = argument.find('=');
      if (equals != std::string::npos) named[argument.substr(0, equals)] = argument.substr(equals + 1);
    }
    kiln::bench::Bench bench{arguments.empty() ? "cpu" : arguments.front(), named["only"], named};
    for (const kiln::bench::Suite suite : kiln::bench::suites()) suite(bench);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "kiln-bench: {}\n", error.what());
    return 1;
  }
}
