#include "cli/batch_warnings.hpp"

#include "cli/batch_files.hpp"

#include <fmt/format.h>
#include <kiln/support/name_pattern.hpp>

#include <algorithm>
#include <iterator>

namespace kiln::cli {
namespace {

/// How a message names a file, after the node that reads or writes it.
std::string naming_of(std::string_view file) { return fmt::format(": {}: ", file); }

}  // namespace

std::string_view cause_in(std::string_view message, const std::string& file) {
  const std::string naming = naming_of(file);
  const std::size_t start = message.find(naming);
  return start == std::string_view::npos ? message : message.substr(start + naming.size());
}

void BatchWarnings::note(const std::string& input, std::span<const std::string> warnings) {
  constexpr std::size_t most_examples = 3;
  std::set<std::string> seen;
  for (const std::string& warning : warnings) {
    const std::string cause{cause_in(warning, input)};
    const std::string key = with_pattern_for_output(cause, input);
    if (!seen.insert(key).second) continue;
    Group& group = groups_[key];
    ++group.files;
    group.wording = cause;
    group.examples.insert(input);
    if (group.examples.size() > most_examples) group.examples.erase(std::prev(group.examples.end()));
  }
}

std::vector<std::string> BatchWarnings::lines() const {
  std::vector<std::string> lines;
  for (const auto& [key, group] : groups_) {
    const std::string names = fmt::format("{}", fmt::join(group.examples, ", "));
    const char* more = group.files > group.examples.size() ? ", ..." : "";
    lines.push_back(group.files == 1 ? fmt::format("{}: {}", names, group.wording)
                                     : fmt::format("{} files ({}{}): {}", group.files, names, more, key));
  }
  std::ranges::sort(lines);
  return lines;
}

std::string BatchWarnings::with_pattern_for_output(std::string cause, const std::string& input) const {
  for (const std::string& pattern : patterns_) {
    const NamePattern files{output_for(pattern, input)};
    const std::string output = files.is_numbered() ? output_for(pattern, input) : files.name(0, 0);
    const std::size_t start = cause.find(naming_of(output));
    if (start != std::string::npos) cause.replace(start, naming_of(output).size(), naming_of(pattern));
  }
  return cause;
}

}  // namespace kiln::cli
