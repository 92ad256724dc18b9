#include "cli/help_search.hpp"

#include "cli/flags.hpp"
#include "cli/formats.hpp"
#include "cli/help.hpp"

#include <fmt/format.h>
#include <kiln/engine/equivalents.hpp>
#include <kiln/engine/registry.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

/// Matches texts against the words that the user asked for.
class Query {
public:
  explicit Query(std::span<const std::string> words)
      : phrase_(canonical_name(fmt::format("{}", fmt::join(words, " ")))) {}

  const std::string& phrase() const { return phrase_; }

  /// Each word must be part of a name, or start a word of the description. So "raw" does not find "Draws".
  bool matches(std::string_view names, std::string_view description) const {
    const std::string known = canonical_name(names), prose = canonical_name(description);
    const auto prose_words = words_of(prose, "-,.:;()`'");
    return std::ranges::all_of(words_of(phrase_, "-"), [&](std::string_view wanted) {
      return known.find(wanted) != std::string::npos ||
             std::ranges::any_of(prose_words, [&](std::string_view word) { return word.starts_with(wanted); });
    });
  }

private:
  std::string phrase_;
};

std::string equivalent_rows(const Query& query) {
  const std::optional<Equivalent> found = find_equivalent(query.phrase());
  if (!found) return {};
  const std::string_view separator = found->chain.empty() || found->note.empty() ? "" : "; ";
  return help_row(trimmed(fmt::format("{} {}", query.phrase(), found->value)),
                  fmt::format("{}{}{}", found->chain, separator, found->note));
}

std::string command_rows(const Query& query) {
  std::string rows;
  for (const Command& command : commands) {
    if (query.matches(command.name, command.summary)) rows += usage_row(command);
  }
  return rows;
}

std::string flag_rows(const Query& query) {
  std::string rows;
  for (const Flag& flag : all_flags()) {
    if (query.matches(flag.names, flag.help)) rows += flag_row(flag);
  }
  return rows;
}

std::string op_rows(const Query& query) {
  std::string rows;
  for (const OpDefinition* op : all_ops()) {
    const OpInfo& info = op->info;
    if (query.matches(fmt::format("{} {}", info.name, info.aliases), info.summary)) {
      rows += help_row(info.name, info.summary);
    }
  }
  return rows;
}

/// Only whole names count, since ops have a thousand parameters between them.
std::string parameter_rows(const Query& query) {
  std::string rows;
  for (const OpDefinition* op : all_ops()) {
    for (const Param& param : op->params) {
      if (canonical_name(param.name) != query.phrase()) continue;
      rows += help_row(fmt::format("{} {}=", op->info.name, param.name), param.doc);
    }
  }
  return rows;
}

std::string format_rows(const Query& query) {
  std::string rows;
  for (const FileFormat& format : all_file_formats()) {
    if (!query.matches(fmt::format("{} {}", format.name, format.extensions), {})) continue;
    rows += help_row(format.name, fmt::format("{}: {}", support_for(format), format.extensions));
  }
  return rows;
}

}  // namespace

std::string search_help(std::span<const std::string> words) {
  const Query query{words};
  const std::pair<std::string_view, std::string> sections[]{
      {"From other tools", equivalent_rows(query)},
      {"Commands", command_rows(query)},
      {"Flags", flag_rows(query)},
      {"File formats", format_rows(query)},
      {"Ops", op_rows(query)},
      {"Parameters", parameter_rows(query)},
  };
  std::string text;
  for (const auto& [heading, rows] : sections) {
    if (!rows.empty()) text += fmt::format("{}{}:\n{}", text.empty() ? "" : "\n", heading, rows);
  }
  return text;
}

}  // namespace kiln::cli
