#pragma once

#include "cli/call.hpp"

#include <algorithm>
#include <exception>
#include <string_view>

namespace kiln::cli {

/// The groups of flags. Every command takes `--plugin`, `--help` and `--version`.
enum Flags : unsigned {
  graph_flags = 1U << 0U,  ///< `-x`, `-i`, `-s`, `--set`, `--sandbox` and a chain.
  device_flag = 1U << 1U,
  engine_flags = 1U << 2U | device_flag,  ///< Also region, tiles, threads and memory.
  output_flags = 1U << 3U,                ///< `-o` and how it is saved.
  report_flag = 1U << 4U,
  json_flag = 1U << 5U,
  syntax_flag = 1U << 6U,
  dot_flag = 1U << 7U,
  port_flag = 1U << 8U,
  batch_flag = 1U << 9U,
  trace_flag = 1U << 10U,
  stats_flags = 1U << 11U,    ///< `--histogram` and `--percentiles`.
  compare_flags = 1U << 12U,  ///< `--tolerance` and `--data-range`.
};

inline constexpr int status_of_failure = 1, status_of_wrong_call = 2;

/// Thrown by a command that has done its work, and whose answer is no. The exit status is then 1, without a message.
class AnswerIsNo : public std::exception {};

struct Command {
  std::string_view name, usage, summary;
  unsigned flags = 0;
  std::size_t most_operands = 1;
  void (*run)(const Call& call) = nullptr;
  /// The exit status after an error. A command that can answer no needs another than 1.
  int error_status = status_of_failure;

  bool takes(unsigned group) const { return (flags & group) == group; }
};

void run_graph(const Call& call);
void run_batch(const Call& call);
void explain_plan(const Call& call);
void serve_preview(const Call& call);
void list_ops(const Call& call);
void list_formats(const Call& call);
void list_devices(const Call& call);
void show_info(const Call& call);
void show_stats(const Call& call);
void compare_images(const Call& call);
void print_graph(const Call& call);
void check_op(const Call& call);
void show_help(const Call& call);
void list_op_names(const Call& call);
void require_ops(const Call& call);
void describe_op(const Call& call);

/// The first has no name: it is what runs when no other is named. One that looks like a flag may stand anywhere.
inline constexpr Command commands[]{
    {"", "[GRAPH] [IMAGE] [-o OUTPUT] [-- CHAIN]",
     "Run a graph file, or an image through one or through a chain of ops",
     graph_flags | engine_flags | output_flags | report_flag | trace_flag, 1, run_graph},
    {"batch", "[GRAPH] -o PATTERN FILE...", "Run a graph or a chain over many files, as with -o 'out/{name}.png'",
     graph_flags | engine_flags | output_flags | report_flag | batch_flag, SIZE_MAX, run_batch},
    {"explain", "[FILE] [-- CHAIN]", "Show the plan for a run: devices and why, fusion, tiles, time and memory",
     graph_flags | engine_flags | output_flags | json_flag | dot_flag, 1, explain_plan},
    {"serve", "[FILE] [-- CHAIN]", "Show the result in a browser, and tune the graph there",
     graph_flags | engine_flags | port_flag, 1, serve_preview},
    {"ops", "[NAME]", "List the ops, or one op's parameters", json_flag, 1, list_ops},
    {"formats", "", "List the file formats that this build reads and writes", json_flag, 0, list_formats},
    {"devices", "", "List the devices, and why any is passed over", json_flag, 0, list_devices},
    {"info", "FILE", "Show the size, format, profile and spacing of an image or result", graph_flags | json_flag, 1,
     show_info},
    {"stats", "[FILE] [-- CHAIN]", "Show the minimum, maximum, mean and deviation of each channel of the result",
     graph_flags | engine_flags | json_flag | stats_flags, 1, show_stats},
    {"compare", "FILE FILE [-- CHAIN]", "Show the errors, PSNR and SSIM between two images; exit with 1 if they differ",
     graph_flags | engine_flags | json_flag | compare_flags, 2, compare_images, status_of_wrong_call},
    {"print", "[FILE] [-- CHAIN]", "Write the graph as XML, or as a chain", graph_flags | syntax_flag, 1, print_graph},
    {"check", "OP [NAME=VALUE]...", "Check that an op gives the same pixels on every device, and time it", device_flag,
     SIZE_MAX, check_op},
    {"help", "[COMMAND | OP | WORD...]", "Describe a command or an op, or search for a word, also one of other tools",
     0, SIZE_MAX, show_help},
    {"-X", "[FILE] [-- CHAIN]", "As in gegl: write the graph as XML", graph_flags, 1, print_graph},
    {"--list-all", "", "As in gegl: list every name of every op", 0, 0, list_op_names},
    {"--info", "NAME", "As in gegl: list one op's parameters", 0, 1, describe_op},
    {"--exists", "NAME...", "As in gegl: succeed if there are such ops", 0, SIZE_MAX, require_ops},
};

/// Null when there is no such command.
inline const Command* find_command(std::string_view name) {
  const Command* found = std::ranges::find(commands, name, &Command::name);
  return found != std::end(commands) ? found : nullptr;
}

}  // namespace kiln::cli
