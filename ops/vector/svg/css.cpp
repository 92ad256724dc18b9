#include "ops/vector/svg/css.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>
#include <utility>

namespace kiln::svg {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::vector<Declaration> read_declarations(std::string_view text) {
  std::vector<Declaration> declarations;
  for (const std::string_view each : words_of(text, ";")) {
    const auto colon = each.find(':');
    if (colon == nowhere) {
      if (!trimmed(each).empty()) declarations.push_back({.value = std::string{trimmed(each)}});
      continue;
    }
    std::string_view value = each.substr(colon + 1);
    const auto bang = value.rfind('!');
    const bool important = bang != nowhere && canonical_name(value.substr(bang + 1)) == "important";
    if (important) value = value.substr(0, bang);
    const std::string_view name = trimmed(each.substr(0, colon));
    declarations.push_back(
        {name.starts_with("--") ? std::string{name} : canonical_name(name), std::string{trimmed(value)}, important});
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
  if (test.starts_with('.') || test.starts_with(':')) return 1 << 10;
  return test == "*" ? 0 : 1;
}

/// Whether it is `*`, a known pseudo-class, or a type, class or id whose name needs no escapes.
bool is_plain_test(std::string_view test) {
  static const auto known =
      words_of("* :active :focus :focus-visible :focus-within :host :hover :root :target :visited");
  if (std::ranges::find(known, test) != known.end()) return true;
  if (test.starts_with('.') || test.starts_with('#')) test.remove_prefix(1);
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_in_name = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '-' || c == '_' || (c & 0x80) != 0;
  };
  return !test.empty() && !is_digit(test.front()) && std::ranges::all_of(test, is_in_name);
}

/// Whether its type and media leave no doubt that a `style` element applies.
bool is_plain_style(Element style) {
  const std::string type = canonical_name(style.attribute("type").value());
  const std::string media = canonical_name(style.attribute("media").value());
  return (type.empty() || type == "text/css") && (media.empty() || media == "all" || media == "screen");
}

}  // namespace

std::string without_comments(std::string_view css) {
  std::string kept;
  for (auto open = css.find("/*"); open != nowhere; open = css.find("/*")) {
    kept += css.substr(0, open);
    const auto close = css.find("*/", open + 2);
    css = close == nowhere ? "" : css.substr(close + 2);
  }
  return kept += css;
}

std::string text_of_style(Element style) {
  std::string text;
  for (const Element part : style) text += part.value();
  return text;
}

void set_text_of_style(Element style, const std::string& text) {
  style.remove_children();
  style.text().set(text.c_str());
}

std::string_view value_in(const std::vector<Declaration>& declarations, std::string_view property) {
  const auto found = std::find_if(declarations.rbegin(), declarations.rend(),
                                  [&](const Declaration& each) { return each.property == property; });
  return found == declarations.rend() ? std::string_view{} : found->value;
}

StyleSheet::StyleSheet(Document& document) : document_(document) {
  for (const Element link : document.style_sheet_links()) gaps_.push_back({link, "<?xml-stylesheet?>", "@import"});
  for (const Element style : document.style_elements()) {
    const std::string text = without_comments(text_of_style(style));
    if (is_plain_style(style)) {
      add_rules(text, style);
    } else {
      gaps_.push_back({style, "the type or media of a <style>", text});
    }
  }
}

void StyleSheet::add_rules(std::string_view text, Element where) {
  for (auto open = text.find_first_of("{;"); open != nowhere; open = text.find_first_of("{;")) {
    const auto close = text[open] == ';' ? open : closing_brace(text, open);
    const std::string_view selectors = trimmed(text.substr(0, open));
    bool is_read = close > open && !selectors.empty();
    if (is_read) {
      blocks_.push_back(read_declarations(text.substr(open + 1, close - open - 1)));
      for (const std::string_view selector : words_of(selectors, ",")) is_read = is_read && add_rule(trimmed(selector));
    }
    if (!is_read) gaps_.push_back({where, "the CSS rule " + in_quotes(selectors), std::string{text.substr(0, close)}});
    text.remove_prefix(std::min(close + 1, text.size()));
  }
}

bool StyleSheet::add_rule(std::string_view selector) {
  if (selector.starts_with('>') || selector.ends_with('>') || selector.find(">>") != nowhere) return false;
  Rule rule{.block = blocks_.size() - 1};
  for (const std::string_view chain : words_of(selector, ">")) {
    bool is_child = !rule.selector.empty();
    for (std::string_view word : words_of(chain)) {
      rule.selector.push_back({.is_child = std::exchange(is_child, false)});
      while (!word.empty()) {
        const std::string_view test = word.substr(0, word.find_first_of(".#:", 1));
        if (!is_plain_test(test)) return false;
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
  if (element == document_.root()) tests.emplace_back(":root");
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
    if (name == "d" || name == "points" || name == "style" || name.ends_with("href")) continue;
    add({.property = std::string{name}, .value = std::string{trimmed(attribute.value())}, .is_attribute = true});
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
  const auto is_ordinary = [](const Declaration& each) { return !each.important; };
  if (!std::ranges::all_of(all, is_ordinary)) std::stable_partition(all.begin(), all.end(), is_ordinary);
  return all;
}

}  // namespace kiln::svg
