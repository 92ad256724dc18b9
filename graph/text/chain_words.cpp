#include "graph/text/chain_words.hpp"

#include "graph/text/reading.hpp"

#include <kiln/support/words.hpp>

namespace kiln {

std::vector<ChainWord> split_chain(std::string_view text, const std::filesystem::path* file) {
  std::vector<ChainWord> words;
  std::size_t line = 1;
  bool in_word = false, in_comment = false;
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
    } else if (c == '#' && !in_word) {
      in_comment = true;
    } else {
      if (!in_word) words.push_back({.origin = file != nullptr ? origin_of(*file, line) : ""});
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
  if (value.find_first_of(" \t\r\n\f\v'\"[]()") == std::string_view::npos) return std::string{value};
  std::string quoted = "'";
  for (const char c : value) quoted += c == '\'' ? R"('"'"')" : std::string{c};
  return quoted + "'";
}

}  // namespace kiln
