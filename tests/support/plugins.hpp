#pragma once

#include <filesystem>
#include <string>

namespace kiln::test {

/// "acme" from examples/plugin, or one from tests/plugin. It is found from the test program's own place, so that the
/// two can be copied to another machine.
inline std::filesystem::path test_plugin(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/plugins" / (name + ".so");
}

}  // namespace kiln::test
