#pragma once

#include "tests/support/testing.hpp"

#include <sys/types.h>

#include <set>
#include <string>
#include <vector>

namespace kiln::test {

struct Outcome {
  /// The exit status, or minus the signal that killed it.
  int status = 0;
  std::string out, err;
};

/// Runs the real program in a folder of its own.
class Program {
public:
  TemporaryFolder folder;
  /// Further variables, as "NAME=VALUE".
  std::vector<std::string> environment;
  /// A command that runs it, as {"prlimit", "--fsize=100"}.
  std::vector<std::string> launcher;

  /// The file to give it as standard input.
  std::filesystem::path input = "/dev/null";
  /// A file or pipe to take standard output instead of the Outcome.
  std::filesystem::path output;

  /// Runs it to its end. The arguments are separated by spaces.
  Outcome operator()(std::string_view arguments) const { return wait(start(arguments)); }

  /// `errors` names a file or terminal to take standard error instead of the Outcome.
  pid_t start(std::string_view arguments, const std::filesystem::path& errors = {}) const;
  Outcome wait(pid_t process) const;

  /// The names in the folder.
  std::set<std::string> files() const;

  /// An image in the folder, as linear floats.
  Image image(const std::string& name) const;

private:
  TemporaryFolder streams_;
};

}  // namespace kiln::test
