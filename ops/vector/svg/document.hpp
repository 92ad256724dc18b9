#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/support/byte_source.hpp>
#include <pugixml.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::svg {

using Element = pugi::xml_node;

/// The XML of a drawing, and the place to report its faults. Messages give the line, but not the file's name.
class Document {
public:
  /// Throws Error unless the file is well-formed and its root is `svg`.
  Document(const std::shared_ptr<ByteSource>& file, Warn warn);

  Element root() const { return xml_.document_element(); }
  const std::vector<Element>& style_elements() const { return style_elements_; }
  const std::vector<Element>& path_elements() const { return path_elements_; }

  /// The name without its prefix. Empty for anything but an SVG element.
  std::string_view name_of(Element element) const;

  /// The element that "#id" or "url(#id)" refers to, if it is in this file.
  Element find(std::string_view reference) const;
  Element target_of(Element use) const;

  /// Counts an element, with all that it contains and uses, towards the limit on a drawing's size.
  /// Throws Error past that limit, or if a `use` leads back to itself.
  void count(Element element);

  /// Counts work towards the limit on styling, of which a small file could otherwise ask its size squared.
  void count_styling(Element element, std::size_t steps);

  /// Warns once of each problem.
  void warn(Element where, const std::string& problem);
  [[noreturn]] void fail(Element where, std::string_view problem) const;

  /// How deep elements may nest, counting those that are used.
  static constexpr int deepest = 256;

private:
  struct Size {
    double elements = 0, characters = 0;
  };

  void index(Element element, int depth);
  void expand_entities(Element element);
  Size size_of(Element element, int depth);
  Size size_of_target(Element use, int depth);
  std::string position(std::ptrdiff_t offset) const;

  std::shared_ptr<ByteSource> file_;
  /// The parser changes the text, so it is read again if a message needs the number of a line.
  std::string text_;
  mutable std::string original_text_;
  pugi::xml_document xml_;
  bool is_utf8_ = true;
  /// The root's, with its colon.
  std::string prefix_;
  std::map<std::string, std::string, std::less<>> entities_;
  std::unordered_map<std::string_view, Element> ids_;
  std::vector<Element> style_elements_, path_elements_;

  std::map<Element, Size> target_sizes_;
  std::set<Element> open_targets_;
  Size counted_;
  std::size_t styling_steps_ = 0;

  Warn warn_;
  std::set<std::string> warned_;
};

}  // namespace kiln::svg
