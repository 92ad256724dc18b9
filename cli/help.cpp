#include "cli/help.hpp"

#include "cli/help_search.hpp"
#include "cli/ops.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

constexpr std::string_view help_examples = R"(Examples:
  kiln photo.png -o photo.jpg --quality 80
  kiln photo.jpg -o small.jpg -- resize width=800 height=800 fit=inside unsharp-mask std-dev=1
  kiln batch -o 'small/{name}.webp' *.jpg -- resize width=800
  kiln graph.xml -o out.png
  kiln -o out.png -- checkerboard crop width=64 height=64
  kiln help resize
  kiln help blur
)";

[[noreturn]] void refuse_topic(std::string_view topic) {
  std::vector<std::string_view> topics;
  for (const Command& command : commands) topics.push_back(command.name);
  for (const OpDefinition* op : all_ops()) topics.push_back(op->info.name);
  throw Error(fmt::format("there is no help on {}{}", in_quotes(topic),
                          did_you_mean(topic, topics, "see 'kiln help', 'kiln ops' and 'kiln formats'")));
}

}  // namespace

std::string title_of(const Command& command) { return std::string{trimmed(fmt::format("kiln {}", command.name))}; }

std::string help_row(std::string_view left, std::string_view right) {
  return fmt::format("  {:<37}  {}\n", left, right);
}

std::string usage_row(const Command& command) {
  return help_row(fmt::format("{} {}", title_of(command), command.usage), command.summary);
}

std::string flag_row(const Flag& flag) {
  const auto names = fmt::format("{}", fmt::join(words_of(flag.names, ","), ", "));
  return help_row(flag.value != nullptr ? names + " " + flag.value : names, flag.help);
}

std::string help_text(const Command& command) {
  std::string text = "Usage:\n";
  for (const Command& each : commands) {
    if (command.name.empty() || each.name == command.name) text += usage_row(each);
  }
  text += "\nFlags:\n";
  for (const Flag& flag : all_flags()) {
    if (command.takes(flag.group)) text += flag_row(flag);
  }
  text += help_row("-h, --help", "Show this help; after a command, that command's");
  text += help_row("--version", "Show the version");
  return command.name.empty() ? fmt::format("{}\n{}", text, help_examples) : text;
}

void show_help(const Call& call) {
  // Without a word, this is the name of the unnamed command.
  const std::string topic = fmt::format("{}", fmt::join(call.operands, " "));
  if (const Command* command = find_command(canonical_name(topic))) return fmt::print("{}", help_text(*command));
  if (const OpDefinition* op = op_named(topic)) return print_op(*op);
  const std::string found = search_help(call.operands);
  if (found.empty()) refuse_topic(topic);
  fmt::print("{}", found);
}

}  // namespace kiln::cli
