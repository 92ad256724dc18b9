#include "cli/child.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <kiln/engine/error.hpp>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace kiln::cli {
namespace {

[[noreturn]] void act_and_exit(const std::function<void()>& action, int messages) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  try {
    action();
  } catch (const std::exception& error) {
    dprintf(messages, "%s", error.what());
    status = 1;
  }
  std::fflush(stdout);
  _exit(status);
}

std::string read_to_end(int file) {
  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t size = 0; (size = read(file, part.data(), part.size())) > 0;) text.append(part.data(), size);
  return text;
}

}  // namespace

void run_in_child(const std::function<void()>& action, std::string_view crashed) {
  std::fflush(stdout);
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) act_and_exit(action, ends[1]);

  close(ends[1]);
  const std::string message = read_to_end(ends[0]);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) throw Error(fmt::format("{} ({})", crashed, strsignal(WTERMSIG(status))));
  if (status != 0) throw Error(message.empty() ? std::string{crashed} : message);
}

}  // namespace kiln::cli
