#include "graph/text/chain_words.hpp"

#include "graph/text/reading.hpp"

#include <kiln/support/words.hpp>

namespace kiln {
namespace {

constexpr std::string_view no_break_space = "\u00a0";

/// Whether the text starts with no-break spaces that separate words, as in a chain that was copied from a web page.
/// Those in the middle of a value do not, since a file's name may have one.
bool starts_with_separator(std::string_view text, bool is_in_value) {
  if (!text.starts_with(no_break_space)) return false;
  text.remove_prefix(no_break_space.size());
  return !is_in_value || text.empty() || text.starts_with(no_break_space) ||
         white_space.find(text.front()) != std::string_view::npos;
}

}  // namespace

std::vector<ChainWord> split_chain(std::string_view text, const std::filesystem::path* file) {
  std::vector<ChainWord> words;
  std::size_t line = 1;
  bool in_word = false, in_value = false, in_comment = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (ends_line(text, i)) {
      ++line;
      in_comment = false;
    }
    if (quote != 0) {
      if (c == quote) {
        quote = 0;
      } else {
        words.back().text += c;
      }
      words.back().quoted = words.back().text.size();
    } else if (in_comment || white_space.find(c) != std::string_view::npos) {
      in_word = false;
    } else if (starts_with_separator(text.substr(i), in_word && in_value)) {
      in_word = false;
      i += no_break_space.size() - 1;
    } else if (c == '#' && !in_word) {
      in_comment = true;
    } else {
      if (!in_word) words.push_back({.origin = file != nullptr ? origin_of(*file, line) : ""});
      const bool opens_chain = c == '[' && words.back().text.ends_with('=');
      in_value = c == '=' || (in_word && in_value && !opens_chain);
      in_word = true;
      if (c == '"' || c == '\'') {
        quote = c;
      } else {
        words.back().text += c;
      }
    }
  }
  if (quote != 0) refuse_at(words.back().origin, "a quote is never closed in " + in_quotes(words.back().text));
  return words;
}

std::string chain_quoted(std::string_view value) {
  const bool is_plain = value.find_first_of(" \t\r\n\f\v'\"[]()") == std::string_view::npos &&
                        value.find(no_break_space) == std::string_view::npos;
  if (is_plain) return std::string{value};
  std::string quoted = "'";
  for (const char c : value) quoted += c == '\'' ? R"('"'"')" : std::string{c};
  return quoted + "'";
}

}  // namespace kiln
