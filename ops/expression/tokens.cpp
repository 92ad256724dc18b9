#include "ops/expression/tokens.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::expression {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyz_0123456789";
/// A symbol comes before any other that it starts with.
constexpr std::string_view symbols[]{"**", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "^",
                                     "<",  ">",  "!",  "?",  ":",  "(",  ")",  "[", "]", ".", ",", ";"};

bool has_at(std::string_view text, std::size_t at, std::string_view characters) {
  return at < text.size() && characters.find(text[at]) != std::string_view::npos;
}

/// The place of the first character from `at` on that is none of these.
std::size_t end_of_run(std::string_view text, std::size_t at, std::string_view characters) {
  return std::min(text.find_first_not_of(characters, at), text.size());
}

/// The length of the number that a text starts with, as `12`, `.5` or `1e-3`; or 0.
std::size_t number_length(std::string_view text) {
  if (!has_at(text, text.starts_with('.') ? 1 : 0, digits)) return 0;
  std::size_t end = end_of_run(text, 0, digits);
  if (has_at(text, end, ".")) end = end_of_run(text, end + 1, digits);
  const std::size_t exponent = end + (has_at(text, end + 1, "+-") ? 2 : 1);
  return has_at(text, end, "e") && has_at(text, exponent, digits) ? end_of_run(text, exponent, digits) : end;
}

/// The token that a text in lower case starts with. Its text is empty if there is none.
Token first_token(std::string_view text) {
  if (const auto length = number_length(text)) return {Token::Kind::number, std::string{text.substr(0, length)}};
  if (const auto length = end_of_run(text, 0, name_characters)) {
    return {Token::Kind::name, std::string{text.substr(0, length)}};
  }
  const auto* symbol = std::ranges::find_if(symbols, [&](std::string_view each) { return text.starts_with(each); });
  return symbol != std::end(symbols) ? Token{Token::Kind::symbol, std::string{*symbol}} : Token{};
}

std::string problem_with_character(char character) {
  if (std::string_view{"=&|"}.find(character) != std::string_view::npos) {
    return fmt::format("'{0}' is no operator; write '{0}{0}'", character);
  }
  if (character < '!' || character > '~') return "a formula has only the letters, digits and signs of ASCII";
  return fmt::format("'{}' means nothing in a formula", character);
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::string lower{text};
  std::ranges::transform(lower, lower.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });

  std::vector<Token> tokens;
  for (std::size_t at = end_of_run(lower, 0, white_space); at < lower.size();) {
    Token& token = tokens.emplace_back(first_token(std::string_view{lower}.substr(at)));
    if (token.text.empty()) refuse_at(text, at, problem_with_character(text[at]));
    token.offset = at;
    at = end_of_run(lower, at + token.text.size(), white_space);
  }
  tokens.push_back({.offset = text.size()});
  return tokens;
}

void refuse_at(std::string_view text, std::size_t offset, std::string_view problem) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_end = before.rfind('\n');
  const std::string place =
      line_end == std::string_view::npos
          ? fmt::format("column {}", offset + 1)
          : fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1, offset - line_end);
  const std::string rest = offset < text.size() ? in_quotes(text.substr(offset)) : "the end";
  throw Error(fmt::format("formula: {}, at {}: {}", place, rest, problem));
}

}  // namespace kiln::expression
