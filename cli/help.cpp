#include "cli/help.hpp"

#include "cli/flags.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

namespace kiln::cli {
namespace {

constexpr std::string_view help_examples = R"(Examples:
  kiln graph.xml -o out.png
  kiln photo.jpg -o out.png -- gaussian-blur std-dev=4 noise-hurl pct-random=5
  kiln -o out.png -- checkerboard crop width=64 height=64
)";

}  // namespace

std::string title_of(const Command& command) { return std::string{trimmed(fmt::format("kiln {}", command.name))}; }

std::string help_text(const Command& command) {
  const auto row = [](std::string_view left, std::string_view right) {
    return fmt::format("  {:<37}  {}\n", left, right);
  };
  std::string text = "Usage:\n";
  for (const Command& each : commands) {
    if (command.name.empty() || each.name == command.name) {
      text += row(fmt::format("{} {}", title_of(each), each.usage), each.summary);
    }
  }
  text += "\nFlags:\n";
  for (const Flag& flag : all_flags()) {
    if (!command.takes(flag.group)) continue;
    const auto names = fmt::format("{}", fmt::join(words_of(flag.names, ","), ", "));
    text += row(flag.value != nullptr ? names + " " + flag.value : names, flag.help);
  }
  text += row("-h, --help", "Show this help; after a command, that command's") + row("--version", "Show the version");
  return command.name.empty() ? fmt::format("{}\n{}", text, help_examples) : text;
}

}  // namespace kiln::cli
