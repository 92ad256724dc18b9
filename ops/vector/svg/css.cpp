#include "ops/vector/svg/css.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>
#include <utility>

namespace kiln::svg {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::string without_comments(std::string_view text) {
  std::string kept;
  for (auto open = text.find("/*"); open != nowhere; open = text.find("/*")) {
    kept += text.substr(0, open);
    const auto close = text.find("*/", open + 2);
    text = close == nowhere ? "" : text.substr(close + 2);
  }
  return kept += text;
}

std::vector<Declaration> read_declarations(std::string_view text) {
  std::vector<Declaration> declarations;
  for (const std::string_view each : words_of(text, ";")) {
    const auto colon = each.find(':');
    if (colon == nowhere) continue;
    const std::string_view value = each.substr(colon + 1);
    const auto bang = value.find('!');
    declarations.push_back(
        {canonical_name(each.substr(0, colon)), std::string{trimmed(value.substr(0, bang))}, bang != nowhere});
  }
  return declarations;
}

/// The position of the brace that closes the one at `open`, or else the end.
std::size_t closing_brace(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return text.size();
}

/// Long text counts as several steps of styling.
std::size_t steps_for(std::size_t characters) { return 1 + characters / 32; }

std::size_t specificity_of(std::string_view test) {
  if (test.starts_with('#')) return 1 << 20;
  if (test.starts_with('.')) return 1 << 10;
  return test == "*" ? 0 : 1;
}

}  // namespace

StyleSheet::StyleSheet(Document& document) : document_(document) {
  for (const Element style : document.style_elements()) {
    std::string text;
    for (const Element part : style) text += part.value();
    add_rules(without_comments(text), style);
  }
}

void StyleSheet::add_rules(std::string_view text, Element where) {
  for (auto open = text.find_first_of("{;"); open != nowhere; open = text.find_first_of("{;")) {
    const auto close = text[open] == ';' ? open : closing_brace(text, open);
    const std::string_view selectors = trimmed(text.substr(0, open));
    if (selectors.starts_with('@')) {
      document_.warn(where, "CSS at-rules, such as @media, are left out");
    } else if (close > open) {
      blocks_.push_back(read_declarations(text.substr(open + 1, close - open - 1)));
      for (const std::string_view selector : words_of(selectors, ",")) {
        if (!add_rule(selector)) document_.warn(where, "the rule for " + in_quotes(trimmed(selector)) + " is left out");
      }
    }
    text.remove_prefix(std::min(close + 1, text.size()));
  }
}

bool StyleSheet::add_rule(std::string_view selector) {
  if (selector.find_first_of(":[+~\\") != nowhere) return false;
  Rule rule{.block = blocks_.size() - 1};
  for (const std::string_view chain : words_of(selector, ">")) {
    bool is_child = !rule.selector.empty();
    for (std::string_view word : words_of(chain)) {
      rule.selector.push_back({.is_child = std::exchange(is_child, false)});
      while (!word.empty()) {
        const std::string_view test = word.substr(0, word.find_first_of(".#", 1));
        rule.selector.back().tests.emplace_back(test);
        rule.specificity += specificity_of(test);
        word.remove_prefix(test.size());
      }
    }
  }
  if (rule.selector.empty()) return false;
  rules_.emplace(rule.selector.back().tests.back(), rule);
  return true;
}

std::vector<std::string> StyleSheet::tests_passed_by(Element element) const {
  std::vector<std::string> tests{"*", std::string{document_.name_of(element)}};
  tests.emplace_back("#").append(element.attribute("id").value());
  for (const std::string_view name : words_of(element.attribute("class").value())) tests.emplace_back(".").append(name);
  for (const std::string& test : tests) document_.count_styling(element, steps_for(test.size()));
  return tests;
}

bool StyleSheet::passes(Element element, const Compound& compound) const {
  const std::vector<std::string> passed = tests_passed_by(element);
  return std::ranges::all_of(compound.tests, [&](const std::string& test) {
    document_.count_styling(element, passed.size());
    return std::ranges::find(passed, test) != passed.end();
  });
}

bool StyleSheet::matches(Element element, const std::vector<Compound>& selector) const {
  // From the right, each chain of children is tried at ever higher ancestors. The nearest fit is always the best.
  for (std::size_t end = selector.size(); end > 0;) {
    if (element.type() != pugi::node_element) return false;
    std::size_t next = end;
    Element above = element;
    bool fits = true;
    do {
      fits = above.type() == pugi::node_element && passes(above, selector[--next]);
      above = above.parent();
    } while (fits && selector[next].is_child);

    if (!fits && end == selector.size()) return false;
    element = fits ? above : element.parent();
    if (fits) end = next;
  }
  return true;
}

std::vector<Declaration> StyleSheet::declarations_for(Element element) const {
  std::vector<Declaration> all;
  const auto add = [&](Declaration each) {
    document_.count_styling(element, steps_for(each.property.size() + each.value.size()));
    all.push_back(std::move(each));
  };
  for (const auto attribute : element.attributes()) {
    const std::string_view name = attribute.name();
    if (name != "d" && name != "points") add({std::string{name}, std::string{trimmed(attribute.value())}});
  }

  std::vector<std::pair<std::size_t, std::size_t>> matched;
  for (const std::string& test : rules_.empty() ? std::vector<std::string>{} : tests_passed_by(element)) {
    for (auto [entry, end] = rules_.equal_range(test); entry != end; ++entry) {
      const Rule& rule = entry->second;
      if (matches(element, rule.selector)) matched.emplace_back(rule.specificity, rule.block);
    }
  }
  std::sort(matched.begin(), matched.end());
  for (const auto& match : matched) std::ranges::for_each(blocks_[match.second], add);
  std::ranges::for_each(read_declarations(without_comments(element.attribute("style").value())), add);
  std::stable_partition(all.begin(), all.end(), [](const Declaration& each) { return !each.important; });
  return all;
}

}  // namespace kiln::svg
