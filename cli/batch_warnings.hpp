#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::cli {

/// A message about a file without its start, if that is where a node has named itself and the file.
std::string_view cause_in(std::string_view message, const std::string& file);

/// Gathers the warnings of a batch, so that each is told once however many files had it. Only one thread may use it at
/// a time.
class BatchWarnings {
public:
  /// `patterns` are those of the batch's outputs.
  explicit BatchWarnings(std::span<const std::string> patterns) : patterns_(patterns.begin(), patterns.end()) {}

  void note(const std::string& input, std::span<const std::string> warnings);

  /// How many different warnings there are.
  std::size_t count() const { return groups_.size(); }

  /// A line for each different warning, in an order that does not depend on which file finished first.
  std::vector<std::string> lines() const;

private:
  /// The files that had one warning.
  struct Group {
    std::size_t files = 0;
    /// The first few of their names.
    std::set<std::string> examples;
    /// The warning as one of them had it, with the real name of its output.
    std::string wording;
  };

  std::string with_pattern_for_output(std::string cause, const std::string& input) const;

  std::vector<std::string> patterns_;
  /// The keys hold no name of an input or output.
  std::map<std::string, Group> groups_;
};

}  // namespace kiln::cli
