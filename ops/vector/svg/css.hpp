#pragma once

#include "ops/vector/svg/document.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::svg {

struct Declaration {
  /// In lower case.
  std::string property;
  std::string value;
  bool important = false;
};

/// The rules of a document's `style` elements. Selectors may have types, classes, ids, descendants and children.
class StyleSheet {
public:
  explicit StyleSheet(Document& document);

  /// What an element's attributes, the rules and its `style` say of it, weakest first.
  std::vector<Declaration> declarations_for(Element element) const;

private:
  /// As `path.road#high-street`, in which each test keeps its `.` or `#`.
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
  std::vector<std::vector<Declaration>> blocks_;
  /// By their last test, so that an element meets only the rules that may match it.
  std::multimap<std::string, Rule> rules_;
};

}  // namespace kiln::svg
