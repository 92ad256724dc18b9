#pragma once

#include <kiln/graph/engine.hpp>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kiln::cli {

struct Command;

/// A wrong call, as opposed to a wrong graph or file.
class UsageError : public Error {
public:
  using Error::Error;
};

/// One `--set ID.PARAM=VALUE`.
struct Override {
  std::string id;
  Setting setting;
};

/// A command line, understood.
struct Call {
  const Command* command = nullptr;
  /// When not empty, the answer to `--help` or `--version`, and nothing is to be run.
  std::string answer;

  /// The words that are neither flags nor the command's name, and those after `--`.
  std::vector<std::string> operands, chain;
  /// The image that goes through the graph file or `xml`, if one was named beside it.
  std::filesystem::path image;
  /// A graph given as text, in place of a file.
  std::string xml;
  std::optional<double> scale;
  std::vector<Override> overrides;
  std::vector<std::filesystem::path> plugins;

  EngineOptions engine;
  Region region = Region::everywhere();
  /// 0 is any that is free.
  int port = 0;

  std::filesystem::path output, report, trace;
  /// The extension that `--format` gives, if any, and the other parameters of the op `save`.
  std::string format;
  std::vector<Setting> save_settings;

  /// For `stats`: how many bins the histogram has, or 0 for none, and which percentiles to show.
  std::size_t histogram_bins = 0;
  std::vector<double> percentiles;
  /// For `compare`.
  double tolerance = 0;
  std::optional<double> data_range;

  bool json = false, dot = false, as_chain = false, skip_existing = false;
};

/// Reads the arguments after the program's name. Throws UsageError.
Call parse_call(std::span<char* const> arguments);

}  // namespace kiln::cli
