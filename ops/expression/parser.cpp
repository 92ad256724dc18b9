#include "ops/expression/parser.hpp"

#include "ops/expression/tokens.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

namespace kiln::expression {
namespace {

constexpr std::size_t longest_text = 16384;
constexpr int deepest_nesting = 256;

/// The operators that group from the left, from those that bind most loosely to those that bind most tightly.
constexpr std::string_view binary_levels[]{"||", "&&", "== !=", "< <= > >=", "+ -", "* / %"};

/// The names that stand for a number or a coordinate.
constexpr std::pair<std::string_view, Term> named_terms[]{{"x", Coordinate::x},
                                                          {"y", Coordinate::y},
                                                          {"z", Coordinate::z},
                                                          {"pi", std::numbers::pi},
                                                          {"inf", std::numeric_limits<double>::infinity()},
                                                          {"nan", std::numeric_limits<double>::quiet_NaN()}};

const Operation* function_named(std::string_view name) {
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  return found != operations().end() ? &*found : nullptr;
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  for (const Operation& operation : operations()) {
    if (operation.name.front() >= 'a' && operation.name.front() <= 'z') names.push_back(operation.name);
  }
  return names;
}

std::vector<std::string_view> value_names() {
  std::vector<std::string_view> names(image_names.begin(), image_names.end());
  for (const auto& [name, term] : named_terms) names.push_back(name);
  return names;
}

/// A recursive-descent parser. Each `read_` function takes the tokens of one rule, and appends their terms.
class Parser {
public:
  explicit Parser(std::string_view text) : text_(text), tokens_(tokens_of(text)) {}

  std::vector<Postfix> read_formulas() {
    std::vector<Postfix> formulas;
    do {
      if (formulas.size() == most_channels) {
        refuse(next(), fmt::format("an image has up to {0} channels, so there can be {0} formulas", most_channels));
      }
      read_conditional();
      formulas.push_back(std::exchange(terms_, {}));
    } while (take(";") && next().kind != Token::Kind::end);
    if (next().text == ")") refuse(next(), "')' closes nothing");
    if (next().text == ",") refuse(next(), "expected an operator; formulas are separated by ';', and decimals by '.'");
    if (next().kind != Token::Kind::end) refuse(next(), "expected an operator, such as '*'");
    return formulas;
  }

private:
  using Rule = void (Parser::*)();

  const Token& next() const { return tokens_[position_]; }

  /// Takes the next token if it is this symbol.
  bool take(std::string_view symbol) {
    if (next().text != symbol) return false;
    ++position_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse(next(), fmt::format("expected '{}'", symbol));
  }

  [[noreturn]] void refuse(const Token& token, std::string_view problem) const {
    refuse_at(text_, token.offset, problem);
  }

  void append(std::string_view operation, std::size_t operands) {
    terms_.emplace_back(find_operation(operation, operands));
  }

  /// Every rule that leads back to itself goes through here, so that no text can exhaust the stack.
  void read_nested(Rule rule) {
    if (++depth_ > deepest_nesting) refuse(next(), fmt::format("it nests more than {} levels deep", deepest_nesting));
    (this->*rule)();
    --depth_;
  }

  void read_conditional() {
    read_binary(0);
    if (!take("?")) return;
    read_nested(&Parser::read_conditional);
    expect(":");
    read_nested(&Parser::read_conditional);
    append("?", 3);
  }

  void read_binary(std::size_t level) {
    if (level == std::size(binary_levels)) return read_unary();
    read_binary(level + 1);
    for (bool is_first = true; std::ranges::count(words_of(binary_levels[level]), next().text) > 0; is_first = false) {
      const Token& symbol = tokens_[position_++];
      // C reads `0 < in < 1` as `(0 < in) < 1`, and Python as a range.
      if (!is_first && binary_levels[level].starts_with('<')) {
        refuse(symbol, "comparisons do not chain; for a range write `0 < in && in < 1`");
      }
      read_binary(level + 1);
      append(symbol.text, 2);
    }
  }

  void read_unary() {
    const Token& sign = next();
    if (!take("-") && !take("+") && !take("!")) return read_power();
    read_nested(&Parser::read_unary);
    if (sign.text != "+") append(sign.text, 1);
  }

  /// A power binds more tightly than a sign before it, but its exponent may have a sign.
  void read_power() {
    read_operand();
    if (!take("^") && !take("**")) return;
    read_nested(&Parser::read_unary);
    append("^", 2);
  }

  void read_operand() {
    const Token& token = next();
    if (take("(")) {
      read_nested(&Parser::read_conditional);
      expect(")");
    } else if (token.kind == Token::Kind::number) {
      const auto number = read_number(token.text);
      if (!number) refuse(token, "the number is out of range");
      terms_.emplace_back(*number);
      ++position_;
    } else if (token.kind == Token::Kind::name) {
      ++position_;
      read_after_name(token);
    } else {
      refuse(token, "expected a number, a name or '('");
    }
  }

  void read_after_name(const Token& name) {
    if (const Operation* function = function_named(name.text)) return read_call(name, *function);
    const auto* image = std::ranges::find(image_names, name.text == "input" ? "in" : name.text);
    if (image != image_names.end()) return read_sample(name, image - image_names.begin());
    for (const auto& [known, term] : named_terms) {
      if (known == name.text) return terms_.push_back(term);
    }
    const bool is_called = next().text == "(";
    const std::vector<std::string_view> known = is_called ? function_names() : value_names();
    refuse(name, fmt::format("unknown {} {}{}", is_called ? "function" : "name", in_quotes(name.text),
                             did_you_mean(name.text, known, "use " + alternatives(known))));
  }

  void read_call(const Token& name, const Operation& function) {
    expect("(");
    std::size_t arguments = 0;
    if (!take(")")) {
      do {
        read_nested(&Parser::read_conditional);
        ++arguments;
      } while (take(","));
      expect(")");
    }
    const bool takes_more = function.name == "min" || function.name == "max";
    if (arguments < function.operands || (arguments > function.operands && !takes_more)) {
      refuse(name, fmt::format("{} takes {}{} argument{}, not {}", function.name, function.operands,
                               takes_more ? " or more" : "", function.operands == 1 ? "" : "s", arguments));
    }
    terms_.insert(terms_.end(), arguments - function.operands + 1, &function);
  }

  void read_sample(const Token& name, std::size_t input) {
    Sample sample{.input = input, .offset = name.offset};
    if (take(".")) {
      sample.choice = Sample::Choice::by_letter;
      sample.channel = read_channel({"r", "g", "b", "a"});
    } else if (take("[")) {
      sample.choice = Sample::Choice::by_index;
      sample.channel = read_channel({"0", "1", "2", "3"});
      expect("]");
    }
    terms_.emplace_back(sample);
  }

  int read_channel(const std::vector<std::string_view>& names) {
    const auto found = std::ranges::find(names, next().text);
    if (found == names.end()) refuse(next(), "expected a channel: " + alternatives(names));
    ++position_;
    return static_cast<int>(found - names.begin());
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int depth_ = 0;
  Postfix terms_;
};

}  // namespace

std::vector<Postfix> parse(std::string_view text) {
  if (text.size() > longest_text) {
    refuse_at(text, longest_text, fmt::format("a formula may have up to {} characters", longest_text));
  }
  return Parser{text}.read_formulas();
}

}  // namespace kiln::expression
