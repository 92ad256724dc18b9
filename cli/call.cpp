#include "cli/call.hpp"

#include "cli/commands.hpp"
#include "cli/corrections.hpp"
#include "cli/flags.hpp"
#include "cli/help.hpp"
#include "cli/job.hpp"
#include "cli/ops.hpp"
#include "cli/overwrites.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <kiln/engine/version.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cctype>

namespace kiln::cli {
namespace {

/// A mistake that may come from the habits of another tool. parse_call() puts the whole corrected command after the
/// cause if it can, and otherwise the remedy.
struct SyntaxError : UsageError {
  SyntaxError(const std::string& mistake, const std::string& remedy) : UsageError(mistake + remedy), cause(mistake) {}

  std::string cause;
};

bool is_existing_file(const std::string& word) {
  std::error_code unreadable;
  return std::filesystem::exists(word, unreadable);
}

/// `next` is the argument after the flag.
[[noreturn]] void refuse_flag(const std::string& word, std::string_view next = {}) {
  std::vector<std::string_view> known{"--help", "--version"};
  for (const Flag& flag : all_flags()) known.push_back(long_name(flag));
  for (const Command& command : commands) {
    if (command.name.starts_with('-')) known.push_back(command.name);
  }
  const std::string name = word.substr(0, word.find('='));
  const bool lacks_dash = std::ranges::count(known, '-' + name) > 0;
  const auto advice = lacks_dash ? std::nullopt : advice_on_stray_op(name, next);
  throw SyntaxError("unknown flag " + in_quotes(name), advice.value_or(did_you_mean(name, known, "see 'kiln --help'")));
}

/// Refuses a long name after one dash, as ImageMagick has them. It must not pass for a short flag and its value:
/// `-strip` is not `-s trip`, and `-opaque` is not `-o paque`.
void refuse_one_dash_names(std::span<const std::string> words) {
  const auto is_part_of_name = [](unsigned char letter) { return std::isalpha(letter) != 0 || letter == '-'; };
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string name = words[i].substr(0, words[i].find('='));
    if (const Flag* flag = find_flag(words[i]); flag != nullptr && flag->value != nullptr) {
      ++i;
    } else if (name.size() > 2 && name[0] == '-' && name[1] != '-' && std::ranges::all_of(name, is_part_of_name)) {
      refuse_flag(name, i + 1 < words.size() ? words[i + 1] : "");
    }
  }
}

/// Sorts the words into the flags of `app`, and returns the operands.
std::vector<std::string> parse_flags(CLI::App& app, std::vector<std::string> words) {
  refuse_one_dash_names(words);
  for (const Flag& flag : all_flags()) {
    auto* option = flag.value != nullptr ? app.add_option(flag.names)->allow_extra_args(false)
                                         : app.add_flag(flag.names)->disable_flag_override();
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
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
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::string& word = operands[i];
    if (!word.starts_with('-') || word == "-" || find_command(word) != nullptr) continue;
    refuse_flag(word, i + 1 < operands.size() ? operands[i + 1] : "");
  }
  return operands;
}

const Command& take_command(std::vector<std::string>& operands, bool has_output) {
  for (const Command& command : commands) {
    const auto word = std::ranges::find(operands, command.name);
    if (command.name.empty() || word == operands.end()) continue;
    if (word != operands.begin() && !command.name.starts_with('-')) continue;
    // In `kiln help -o out.png` the word can only be a file's name.
    if (has_output && !command.takes(output_flags) && is_existing_file(*word)) continue;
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

/// Whether an operand is more likely a word than the name of a file that is missing.
bool is_bare_word(const std::string& operand) {
  return !std::filesystem::path{operand}.has_extension() && is_file_name(operand) && !is_existing_file(operand);
}

void refuse_unknown_command(const Call& call) {
  if (call.operands.empty() || !is_bare_word(call.operands[0])) return;
  if (call.operands.size() == 1 && !call.output.empty()) return;
  std::vector<std::string_view> names;
  for (const Command& each : commands) names.push_back(each.name);
  const std::string& word = call.operands[0];
  throw SyntaxError(in_quotes(word) + " is neither a command nor a file",
                    advice_on_stray_op(word).value_or(did_you_mean(word, names, "see 'kiln --help'")));
}

/// Refuses a chain that lacks its `--`. A batch would take its words for files, and save the others unchanged.
void refuse_stray_ops(const Call& call) {
  for (std::size_t i = call.command->takes(batch_flag) ? 0 : 1; i < call.operands.size(); ++i) {
    const std::string& word = call.operands[i];
    if (!is_bare_word(word)) continue;
    if (const auto advice = advice_on_stray_op(word, i + 1 < call.operands.size() ? call.operands[i + 1] : "")) {
      throw SyntaxError(in_quotes(word) + " is not a file", *advice);
    }
  }
}

void check_chain_words(const Call& call) {
  for (const std::string& word : call.chain) {
    if (word.starts_with('-') && !read_number(word)) {
      throw SyntaxError(in_quotes(word) + " is not an op", "; flags go before the chain's '--'");
    }
    if (looks_like_file(word) && words_of(word).size() == 1) {
      throw SyntaxError(in_quotes(word) + " is not an op",
                        "; the input and -o OUTPUT go before the chain's '--', and an op takes a file as path=FILE");
    }
  }
}

void check_operands(const Call& call) {
  const Command& command = *call.command;
  const auto usage = fmt::format("the usage is '{}'", trimmed(fmt::format("{} {}", title_of(command), command.usage)));
  if (command.name.empty()) refuse_unknown_command(call);
  if (command.takes(graph_flags)) refuse_stray_ops(call);
  if (call.operands.size() > command.most_operands) {
    const bool has_many_images = command.name.empty() && std::ranges::count_if(call.operands, looks_like_file) > 2;
    throw SyntaxError(in_quotes(call.operands[command.most_operands]) + " is one word too many",
                      fmt::format("; {}{}", usage, has_many_images ? ", and 'kiln batch' takes many files" : ""));
  }
  if (!call.xml.empty() && !call.operands.empty() && !command.takes(batch_flag)) {
    throw UsageError("give either a file or --xml, but not both");
  }
  if (!call.chain.empty() && !command.takes(graph_flags)) throw UsageError("there can be no chain; " + usage);
  check_chain_words(call);
}

Call read_call(std::span<char* const> arguments) {
  Call call;
  const auto dashes = std::ranges::find(arguments, std::string_view{"--"});
  if (dashes != arguments.end()) call.chain.assign(dashes + 1, arguments.end());

  CLI::App app;
  call.operands = parse_flags(app, {arguments.begin(), dashes});
  call.command = &take_command(call.operands, app.count("--output") > 0);
  if (app.count("--help") > 0) {
    const bool names_op =
        call.command->name.empty() && call.operands.size() == 1 && op_named(call.operands[0]) != nullptr;
    if (names_op) call.command = find_command("help");
    if (!names_op) call.answer = help_text(*call.command);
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

}  // namespace

Call parse_call(std::span<char* const> arguments) try {
  return read_call(arguments);
} catch (const SyntaxError& error) {
  const auto correction = corrected_command(std::vector<std::string>{arguments.begin(), arguments.end()});
  if (!correction) throw;
  throw UsageError(error.cause + *correction);
}

}  // namespace kiln::cli
