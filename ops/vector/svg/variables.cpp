#include "ops/vector/svg/variables.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kiln::svg {

struct Variables {
  /// One that needs itself or an undefined variable has no value.
  std::map<std::string, std::optional<std::string>, std::less<>> values;
  std::shared_ptr<const Variables> inherited;
};

namespace {

/// The positions of a function's closing bracket, and of the comma after its first argument if it has one.
struct Punctuation {
  std::size_t comma, close;
};

Punctuation punctuation_after(std::string_view text, std::size_t open) {
  std::size_t comma = text.size(), at = open;
  for (int depth = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) break;
    if (text[at] == ',' && depth == 1) comma = std::min(comma, at);
  }
  return {std::min(comma, at), at};
}

/// Works out the variables of one element, which may refer to each other in any order.
class Substitution {
public:
  Substitution(const std::vector<Declaration>& declarations, std::shared_ptr<const Variables> inherited,
               Element element, Document& document)
      : own_{.inherited = std::move(inherited)}, element_(element), document_(document) {
    for (const Declaration& each : declarations) {
      if (each.defines_variable()) pending_[each.property] = each.value;
    }
    while (!pending_.empty()) value_of(pending_.begin()->first, 0);
  }

  std::shared_ptr<const Variables> variables() && {
    return own_.values.empty() ? own_.inherited : std::make_shared<const Variables>(std::move(own_));
  }

  /// Empty if the text needs an undefined variable. As CSS allows, that is also so if it grows beyond reason.
  std::optional<std::string> expanded(std::string_view text, int depth = 0) {
    constexpr int deepest = 32;
    constexpr std::size_t most_growth = 4096;
    constexpr std::string_view variable = "var", choice = "light-dark";
    if (depth > deepest) return std::nullopt;
    const std::size_t longest = text.size() + most_growth;
    std::string result;
    for (auto open = text.find('('); open != std::string_view::npos; open = text.find('(')) {
      const bool is_variable = text.substr(0, open).ends_with(variable);
      if (!is_variable && !text.substr(0, open).ends_with(choice)) {
        result += text.substr(0, open + 1);
        text.remove_prefix(open + 1);
        continue;
      }
      const auto [comma, close] = punctuation_after(text, open);
      const std::string_view first = trimmed(text.substr(open + 1, comma - open - 1));
      std::optional<std::string> value = is_variable ? value_of(first, depth) : expanded(first, depth + 1);
      if (!value && is_variable && comma < close) {
        value = expanded(trimmed(text.substr(comma + 1, close - comma - 1)), depth + 1);
      }
      if (!value) return std::nullopt;
      document_.count_styling(element_, value->size());
      result.append(text, 0, open - (is_variable ? variable : choice).size()).append(*value);
      if (result.size() > longest) return std::nullopt;
      text.remove_prefix(std::min(close + 1, text.size()));
    }
    return result += text;
  }

private:
  std::optional<std::string> value_of(std::string_view name, int depth) {
    if (const auto found = pending_.find(name); found != pending_.end()) {
      const std::string_view text = found->second;
      pending_.erase(found);
      std::optional<std::string>& value = own_.values[std::string{name}];
      return value = expanded(text, depth + 1);
    }
    for (const Variables* scope = &own_; scope != nullptr; scope = scope->inherited.get()) {
      document_.count_styling(element_, 1);
      if (const auto found = scope->values.find(name); found != scope->values.end()) return found->second;
    }
    return std::nullopt;
  }

  std::map<std::string_view, std::string_view> pending_;
  Variables own_;
  Element element_;
  Document& document_;
};

}  // namespace

std::shared_ptr<const Variables> substitute_variables(std::vector<Declaration>& declarations,
                                                      std::shared_ptr<const Variables> inherited, Element element,
                                                      Document& document) {
  Substitution substitution{declarations, std::move(inherited), element, document};
  for (Declaration& each : declarations) {
    if (each.defines_variable() || each.value.find('(') == std::string::npos) continue;
    if (std::optional<std::string> value = substitution.expanded(each.value)) each.value = std::move(*value);
  }
  return std::move(substitution).variables();
}

}  // namespace kiln::svg
