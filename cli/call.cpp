#include "cli/call.hpp"

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/help.hpp"
#include "cli/job.hpp"
#include "cli/overwrites.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <kiln/engine/version.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

std::string_view long_name(const Flag& flag) { return words_of(flag.names, ",").back(); }

/// Sorts the words into the flags of `app`, and returns the operands.
std::vector<std::string> parse_flags(CLI::App& app, std::vector<std::string> words) {
  std::vector<std::string_view> known{"--help", "--version"};
  for (const Flag& flag : all_flags()) {
    auto* option = flag.value != nullptr ? app.add_option(flag.names)->allow_extra_args(false)
                                         : app.add_flag(flag.names)->disable_flag_override();
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    known.push_back(long_name(flag));
  }
  for (const Command& command : commands) {
    if (command.name.starts_with('-')) known.push_back(command.name);
  }
  app.set_help_flag();
  app.add_flag("-h,--help");
  app.add_flag("--version");
  app.allow_extras();
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  auto operands = app.remaining();
  for (const auto& word : operands) {
    if (!word.starts_with('-') || word == "-") continue;
    if (std::ranges::find(known, word) != known.end()) continue;
    const auto name = word.substr(0, word.find('='));
    throw UsageError("unknown flag " + in_quotes(name) + did_you_mean(name, known, "see 'kiln --help'"));
  }
  return operands;
}

const Command& take_command(std::vector<std::string>& operands) {
  for (const Command& command : commands) {
    const auto word = std::ranges::find(operands, command.name);
    if (command.name.empty() || word == operands.end()) continue;
    if (word != operands.begin() && !command.name.starts_with('-')) continue;
    operands.erase(word);
    return command;
  }
  return commands[0];
}

void read_flags(const CLI::App& app, Call& call) {
  for (const Flag& flag : all_flags()) {
    for (const auto& text : app.get_option(std::string{long_name(flag)})->results()) {
      try {
        if (!call.command->takes(flag.group)) {
          throw UsageError(fmt::format("'{0}' does not take it; see '{0} --help'", title_of(*call.command)));
        }
        if (flag.value != nullptr && (text.empty() || text.starts_with("--"))) {
          throw UsageError(fmt::format("its {} is missing", flag.value));
        }
        flag.read(call, text);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", long_name(flag), error.what()));
      }
    }
  }
}

/// A command that takes one graph file may also be given the image to run it on, before or after it.
void take_image(Call& call) {
  std::vector<std::string>& files = call.operands;
  const bool takes_one_graph = call.command->takes(graph_flags) && call.command->most_operands == 1;
  if (!takes_one_graph || files.size() != 2 || is_graph_file(files[0]) == is_graph_file(files[1])) return;
  if (is_graph_file(files[1])) std::swap(files[0], files[1]);
  call.image = files.back();
  files.pop_back();
}

void check_operands(const Call& call) {
  const Command& command = *call.command;
  const auto usage = fmt::format("the usage is '{}'", trimmed(fmt::format("{} {}", title_of(command), command.usage)));
  if (command.name.empty() && !call.operands.empty() && !std::filesystem::path{call.operands[0]}.has_extension()) {
    std::vector<std::string_view> names;
    for (const Command& each : commands) names.push_back(each.name);
    std::error_code unreadable;
    if (!std::filesystem::exists(call.operands[0], unreadable) && call.output.empty() &&
        is_file_name(call.operands[0])) {
      throw UsageError(in_quotes(call.operands[0]) + " is neither a command nor a file" +
                       did_you_mean(call.operands[0], names, "see 'kiln --help'"));
    }
  }
  if (call.operands.size() > command.most_operands) {
    throw UsageError(
        fmt::format("{} is one word too many; {}", in_quotes(call.operands[command.most_operands]), usage));
  }
  if (!call.xml.empty() && !call.operands.empty() && !command.takes(batch_flag)) {
    throw UsageError("give either a file or --xml, but not both");
  }
  if (!call.chain.empty() && !command.takes(graph_flags)) throw UsageError("there can be no chain; " + usage);
  for (const std::string& word : call.chain) {
    if (word.starts_with('-') && !read_number(word)) {
      throw UsageError(in_quotes(word) + " is not an op; flags go before the chain's '--'");
    }
  }
}

}  // namespace

Call parse_call(std::span<char* const> arguments) {
  Call call;
  const auto dashes = std::ranges::find(arguments, std::string_view{"--"});
  if (dashes != arguments.end()) call.chain.assign(dashes + 1, arguments.end());

  CLI::App app;
  call.operands = parse_flags(app, {arguments.begin(), dashes});
  call.command = &take_command(call.operands);
  if (app.count("--help") > 0) {
    call.answer = help_text(*call.command);
  } else if (app.count("--version") > 0) {
    call.answer = fmt::format("kiln {}\n", version());
  } else {
    read_flags(app, call);
    take_image(call);
    check_operands(call);
    if (call.command->name.empty()) refuse_wildcard_as_output(call, {arguments.begin(), dashes});
  }
  return call;
}

}  // namespace kiln::cli
