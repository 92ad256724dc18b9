#include "cli/call.hpp"

#include "cli/commands.hpp"
#include "cli/flag_values.hpp"
#include "engine/locations.hpp"
#include "engine/words.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <kiln/engine/version.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

using Text = const std::string&;

struct Flag {
  /// The Flags that a command needs to take it; 0 when all do.
  unsigned group;
  const char* names;
  /// What its value is called in the help; null when it has none.
  const char* value;
  const char* help;
  /// Called for each time that it is given, in order.
  void (*read)(Call& call, Text text);
};

constexpr Flag all_flags[]{
    {output_flags, "-o,--output", "FILE", "Save the result; the extension chooses the format, and - is standard output",
     [](Call& call, Text text) {
       if (!call.output.empty()) throw UsageError("it is given twice; for more files put save nodes in the graph");
       call.output = text;
     }},
    {output_flags, "--format", "EXTENSION", "The output's format whatever its name, as jpg; for - the default is png",
     [](Call& call, Text text) {
       call.save_settings.push_back({"format", text});
     }},
    {output_flags, "--type", "TYPE", "The output's sample type: u8, u16, i16, f16 or f32",
     [](Call& call, Text text) {
       call.save_settings.push_back({"type", parse_choice(text, "u8 u16 i16 f16 f32")});
     }},
    {output_flags, "--quality", "N", "The quality of a lossy output, from 1 to 100",
     [](Call& call, Text text) {
       call.save_settings.push_back({"quality", parse_count(text, 1, 100)});
     }},
    {output_flags, "--lossless", nullptr, "Write WebP exactly",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"lossless", true});
     }},
    {output_flags, "--background", "COLOUR", "What shows through in a format without alpha; by default white",
     [](Call& call, Text text) {
       call.save_settings.push_back({"background", text});
     }},
    {output_flags, "--keep-metadata", nullptr, "Keep EXIF and XMP",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"keep-metadata", true});
     }},
    {output_flags, "--strip", nullptr, "Convert to sRGB and write no profile",
     [](Call& call, Text /*text*/) {
       call.save_settings.push_back({"strip", true});
     }},
    {graph_flags, "-i,--file", "FILE", "As in gegl: another way to name the graph file or image",
     [](Call& call, Text text) { call.operands.push_back(text); }},
    {graph_flags, "-x,--xml", "TEXT", "Take the graph from this text instead of a file",
     [](Call& call, Text text) { call.xml = text; }},
    {graph_flags, "-s,--scale", "FACTOR", "Scale the result",
     [](Call& call, Text text) {
       call.scale = read_number(trimmed(text));
       if (call.scale.value_or(0) <= 0) throw UsageError(in_quotes(text) + " is not a positive number, such as 0.5");
     }},
    {graph_flags, "--set", "ID.PARAM=VALUE", "Override a parameter of the node with that id",
     [](Call& call, Text text) { call.overrides.push_back(parse_override(text)); }},
    {graph_flags, "--sandbox", "DIR", "Read and write images only inside this folder",
     [](Call& call, Text text) { call.engine.sandbox = text; }},
    {engine_flags, "--roi", "X,Y,W,H", "Compute only this region; X,Y,Z,W,H,D also picks slices",
     [](Call& call, Text text) { call.region = parse_region(text); }},
    {device_flag, "--device", "DEVICE", "auto (the default), cpu, opencl or opencl:N",
     [](Call& call, Text text) { call.engine.device = parse_device(text); }},
    {engine_flags, "--tile", "N", "Force tiles of at most N pixels a side",
     [](Call& call, Text text) { call.engine.tile = parse_count(text, 1, Region::limit); }},
    {engine_flags, "--threads", "N", "The number of threads; by default one per core",
     [](Call& call, Text text) { call.engine.threads = static_cast<int>(parse_count(text, 1, 1024)); }},
    {engine_flags, "--memory", "SIZE", "The budget for pixels on the host, as 256M or 2G",
     [](Call& call, Text text) { call.engine.memory = parse_size(text); }},
    {engine_flags, "--device-memory", "SIZE", "The budget for pixels on the OpenCL device",
     [](Call& call, Text text) { call.engine.device_memory = parse_size(text); }},
    {report_flags, "--report", "FILE", "Write what really ran, as JSON",
     [](Call& call, Text text) { call.report = text; }},
    {report_flags, "--trace", "FILE", "Write a timeline in Chrome's trace format",
     [](Call& call, Text text) { call.trace = text; }},
    {batch_flag, "--skip-existing", nullptr, "Pass over each file whose outputs are there already",
     [](Call& call, Text /*text*/) { call.skip_existing = true; }},
    {port_flag, "--port", "N", "The port to serve on; by default a free one",
     [](Call& call, Text text) { call.port = static_cast<int>(parse_count(text, 0, 65535)); }},
    {dot_flag, "--dot", nullptr, "Print a diagram for Graphviz", [](Call& call, Text /*text*/) { call.dot = true; }},
    {json_flag, "--json", nullptr, "Print JSON", [](Call& call, Text /*text*/) { call.json = true; }},
    {syntax_flag, "--chain", nullptr, "Print a chain instead of XML",
     [](Call& call, Text /*text*/) { call.as_chain = true; }},
    {0, "--plugin", "FILE", "Load a plugin; KILN_PLUGIN_PATH names folders of them",
     [](Call& call, Text text) { call.plugins.emplace_back(text); }},
};

constexpr std::string_view help_examples = R"(Examples:
  kiln graph.xml -o out.png
  kiln photo.jpg -o out.png -- gaussian-blur std-dev=4 noise-hurl pct-random=5
  kiln -o out.png -- checkerboard crop width=64 height=64
)";

bool takes_group(const Command& command, unsigned group) { return (command.flags & group) == group; }

std::string_view long_name(const Flag& flag) { return words_of(flag.names, ",").back(); }

std::string command_title(const Command& command) { return std::string{trimmed(fmt::format("kiln {}", command.name))}; }

/// The help of the unnamed command is the program's.
std::string help_text(const Command& command) {
  const auto row = [](Text left, std::string_view right) { return fmt::format("  {:<34}  {}\n", left, right); };
  std::string text = "Usage:\n";
  for (const Command& each : commands) {
    if (command.name.empty() || each.name == command.name) {
      text += row(fmt::format("{} {}", command_title(each), each.usage), each.summary);
    }
  }
  text += "\nFlags:\n";
  for (const Flag& flag : all_flags) {
    if (!takes_group(command, flag.group)) continue;
    const auto names = fmt::format("{}", fmt::join(words_of(flag.names, ","), ", "));
    text += row(flag.value != nullptr ? names + " " + flag.value : names, flag.help);
  }
  text += row("-h, --help", "Show this help; after a command, that command's") + row("--version", "Show the version");
  return command.name.empty() ? fmt::format("{}\n{}", text, help_examples) : text;
}

/// Sorts the words into the flags of `app`, and returns the operands.
std::vector<std::string> parse_flags(CLI::App& app, std::vector<std::string> words) {
  std::vector<std::string_view> known{"--help", "--version"};
  for (const Flag& flag : all_flags) {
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
  for (const Flag& flag : all_flags) {
    for (const auto& text : app.get_option(std::string{long_name(flag)})->results()) {
      try {
        if (!takes_group(*call.command, flag.group)) {
          throw UsageError(fmt::format("'{0}' does not take it; see '{0} --help'", command_title(*call.command)));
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

void check_operands(const Call& call) {
  const Command& command = *call.command;
  const auto usage =
      fmt::format("the usage is '{}'", trimmed(fmt::format("{} {}", command_title(command), command.usage)));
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
  if (!call.xml.empty() && !call.operands.empty() && !takes_group(command, batch_flag)) {
    throw UsageError("give either a file or --xml, but not both");
  }
  if (!call.chain.empty() && !takes_group(command, graph_flags)) throw UsageError("there can be no chain; " + usage);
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
    check_operands(call);
  }
  return call;
}

}  // namespace kiln::cli
