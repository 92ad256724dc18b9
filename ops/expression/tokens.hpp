#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::expression {

/// One number, name or symbol of an expression's text.
struct Token {
  enum class Kind : std::uint8_t { number, name, symbol, end };

  Kind kind = Kind::end;
  /// In lower case.
  std::string text;
  /// Where it starts in the expression's text.
  std::size_t offset = 0;
};

/// The tokens of a text, and then one of the kind `end`. Throws Error at a character that starts no token.
std::vector<Token> tokens_of(std::string_view text);

/// Throws an Error that names the parameter `formula`, and the column of this offset in its text.
[[noreturn]] void refuse_at(std::string_view text, std::size_t offset, std::string_view problem);

}  // namespace kiln::expression
