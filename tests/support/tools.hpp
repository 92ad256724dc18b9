#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cstdlib>

namespace kiln::test {

/// Runs a shell command in the folder, requires that it succeeds, and returns what it printed. This is how tests have
/// a format's own tools make files and read ours. scripts/packages lists those tools.
inline std::string run_tool(const TemporaryFolder& folder, const std::string& command) {
  const TemporaryFolder scratch;
  const auto log = scratch / "log";
  const std::string line = "cd '" + folder.path().string() + "' && (" + command + ") >'" + log.string() + "' 2>&1";
  const int status = std::system(line.c_str());
  std::string printed = read_file(log);
  INFO(command << "\n" << printed);
  REQUIRE(status == 0);
  return printed;
}

}  // namespace kiln::test
