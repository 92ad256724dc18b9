#pragma once

#include "ops/vector/svg/document.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::svg {

struct Declaration {
  /// In lower case, unless it is an attribute or a variable. It is empty if the text is no declaration.
  std::string property;
  std::string value;
  bool important = false;
  /// It is an attribute of the element, and so need not be a property at all.
  bool is_attribute = false;

  bool defines_variable() const { return property.starts_with("--"); }
  friend bool operator==(const Declaration&, const Declaration&) = default;
};

std::string without_comments(std::string_view css);

/// The text of a `style` element.
std::string text_of_style(Element style);
void set_text_of_style(Element style, const std::string& text);

/// The strongest value of a property among declarations, or nothing.
std::string_view value_in(const std::vector<Declaration>& declarations, std::string_view property);

/// The rules of a document's `style` elements. Selectors may have types, classes, ids, descendants, children,
/// `:root`, and states such as `:hover` that no element of a still picture is in. Any other rule is passed over, and
/// noted as a gap.
class StyleSheet {
public:
  struct Gap {
    Element where;
    /// For a message, as "the CSS rule 'g + g'".
    std::string feature;
    std::string text;
  };

  explicit StyleSheet(Document& document);

  const std::vector<Gap>& gaps() const { return gaps_; }

  /// What an element's attributes, the rules and its `style` say of it, weakest first.
  std::vector<Declaration> declarations_for(Element element) const;

private:
  /// As `path.road#high-street`, in which each test keeps its `.`, `#` or `:`.
  struct Compound {
    std::vector<std::string> tests;
    /// The compound before it must match the parent, rather than any ancestor.
    bool is_child = false;
  };
  struct Rule {
    std::vector<Compound> selector;
    std::size_t specificity = 0, block = 0;
  };

  void add_rules(std::string_view text, Element where);
  bool add_rule(std::string_view selector);
  std::vector<std::string> tests_passed_by(Element element) const;
  bool passes(Element element, const Compound& compound) const;
  bool matches(Element element, const std::vector<Compound>& selector) const;

  Document& document_;
  std::vector<Gap> gaps_;
  std::vector<std::vector<Declaration>> blocks_;
  /// By their last test, so that an element meets only the rules that may match it.
  std::multimap<std::string, Rule> rules_;
};

}  // namespace kiln::svg
