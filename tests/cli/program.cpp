#include "tests/cli/program.hpp"

#include "tests/support/catch.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <kiln/support/words.hpp>

namespace kiln::test {

pid_t Program::start(std::string_view arguments, const std::filesystem::path& errors) const {
  std::vector<std::string> words{"env", "--chdir", folder.path()};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), launcher.begin(), launcher.end());
  words.emplace_back(KILN_PROGRAM);
  for (const auto word : words_of(arguments)) words.emplace_back(word);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

  const auto out = streams_.write("out", ""), err = streams_.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (output.empty() ? out : output).c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (errors.empty() ? err : errors).c_str(), O_WRONLY, 0);
  pid_t process = 0;
  const int error = posix_spawnp(&process, "env", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  return process;
}

Outcome Program::wait(pid_t process) const {
  int status = 0;
  REQUIRE(waitpid(process, &status, 0) == process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_file(streams_ / "err")};
}

std::set<std::string> Program::files() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{folder.path()}) names.insert(entry.path().filename());
  return names;
}

Image Program::image(const std::string& name) const { return cpu().render(Graph{}.load(folder / name)); }

}  // namespace kiln::test
