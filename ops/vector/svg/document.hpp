#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/support/byte_source.hpp>
#include <pugixml.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::svg {

using Element = pugi::xml_node;

/// Adds the attribute if the element lacks it.
void set_attribute(Element element, const char* name, const std::string& value);

/// Thrown for a drawing that kiln's own reader is not sure to paint right. The message names the feature and its line,
/// as "<text> on line 4".
class Unsupported : public Error {
public:
  using Error::Error;
};

/// Whether white space between elements is kept. Only text needs it.
enum class Blanks : std::uint8_t { dropped, kept };

/// The XML of a drawing, and the place to report its faults. Messages give the line, but not the file's name.
class Document {
public:
  /// Throws Error unless the file is well-formed, its root is `svg`, and it is within the limits.
  explicit Document(const std::shared_ptr<ByteSource>& file, Blanks blanks = Blanks::dropped);

  Element root() const { return xml_.document_element(); }
  const std::vector<Element>& style_elements() const { return style_elements_; }
  const std::vector<Element>& path_elements() const { return path_elements_; }
  /// A `use` that leads back to itself, if there is one.
  Element circular_use() const { return circular_use_; }
  /// Each `<?xml-stylesheet?>`.
  std::vector<Element> style_sheet_links() const;
  /// The root and those links as XML, with any changes that were made to them.
  std::string written() const;

  /// The name without its prefix. Empty for anything but an SVG element.
  std::string_view name_of(Element element) const;

  /// The element that "#id" or "url(#id)" refers to, if it is in this file.
  Element find(std::string_view reference) const;
  /// Its `href` or `xlink:href`.
  static pugi::xml_attribute link_of(Element element);
  Element target_of(Element element) const { return find(link_of(element).value()); }

  /// Whether an element's conditions hold for a reader of English who has no extensions, and so no HTML.
  bool conditions_hold(Element element) const;
  /// Whether it paints where it stands, rather than only where something refers to it, or never.
  bool paints_in_place(Element element) const;

  /// Counts an element, with all that it contains and uses, towards the limit on a drawing's size.
  /// Throws Error past that limit.
  void count(Element element);

  /// Counts work towards the limit on styling, of which a small file could otherwise ask its size squared.
  void count_styling(Element element, std::size_t steps);

  /// Throws Error, as "line 4: <image>: problem".
  [[noreturn]] void fail(Element where, std::string_view problem) const;
  /// Throws Unsupported.
  [[noreturn]] void give_up(Element where, std::string_view feature) const;

  /// How deep elements may nest, counting those that they refer to.
  static constexpr int deepest = 256;

private:
  struct Size {
    double elements = 0, characters = 0;
  };

  void index(Element element, int depth);
  Size size_of(Element element, int depth);
  Size size_of_target(Element use, int depth);
  std::ptrdiff_t line_at(std::ptrdiff_t offset) const;

  std::shared_ptr<ByteSource> file_;
  /// The parser changes the text, so it is read again if a message needs the number of a line.
  std::string text_;
  mutable std::vector<std::size_t> line_starts_;
  pugi::xml_document xml_;
  /// Those that stand for SVG's namespace, each with its colon.
  std::vector<std::string> prefixes_{"svg:"};
  std::unordered_map<std::string_view, Element> ids_;
  std::vector<Element> style_elements_, path_elements_;

  /// A size is empty while it is being measured.
  std::map<Element, std::optional<Size>> target_sizes_;
  Element circular_use_;
  Size counted_;
  std::size_t styling_steps_ = 0;
};

}  // namespace kiln::svg
