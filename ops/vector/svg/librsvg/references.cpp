#include "ops/vector/svg/librsvg/references.hpp"

#include "ops/vector/svg/css.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <locale>
#include <map>
#include <optional>

namespace kiln::svg {
namespace {

bool refers_to_elements(std::string_view property) {
  static const auto names = words_of("clip-path fill filter marker marker-end marker-mid marker-start mask stroke");
  return std::ranges::find(names, property) != names.end();
}

/// Where an address lies in some text, without its quotes.
struct AddressSpan {
  std::size_t start, end;
};

/// The address that starts here, and ends at its closing quote or else at a bracket.
AddressSpan address_at(std::string_view text, std::size_t at) {
  at = std::min(text.find_first_not_of(white_space, at), text.size());
  const bool is_quoted = text.substr(at).starts_with('"') || text.substr(at).starts_with('\'');
  const std::size_t start = is_quoted ? at + 1 : at;
  return {start, std::min(text.find(is_quoted ? text[at] : ')', start), text.size())};
}

/// `property` is the one whose value the text starts in, if any.
std::string rewrite_css(std::string_view css, std::string property, const RewriteAddress& rewrite) {
  const std::string lower = boost::to_lower_copy(std::string{css}, std::locale::classic());
  std::string result;
  std::size_t copied = 0, statement = 0;
  const auto take_address = [&](std::size_t at) {
    const AddressSpan span = address_at(css, at);
    if (property == "@import" || refers_to_elements(property)) {
      result += css.substr(copied, span.start - copied);
      result += rewrite(trimmed(css.substr(span.start, span.end - span.start)),
                        property == "@import" ? Resource::style_sheet : Resource::element);
      copied = span.end;
    }
    return span.end;
  };
  for (std::size_t at = 0; at < css.size(); ++at) {
    const std::string_view rest = std::string_view{lower}.substr(at);
    if (rest.starts_with("url(")) {
      at = take_address(at + 4);
    } else if (rest.starts_with("@import")) {
      property = "@import";
    } else if (rest[0] == '"' || rest[0] == '\'') {
      at = property == "@import" ? take_address(at) : address_at(css, at).end;
    } else if (rest[0] == ':' && property.empty()) {
      property = trimmed(std::string_view{lower}.substr(statement, at - statement));
    } else if (rest[0] == ';' || rest[0] == '{' || rest[0] == '}') {
      property.clear();
      statement = at + 1;
    }
  }
  return result += css.substr(copied);
}

void rewrite_style_sheet_link(Element link, const RewriteAddress& rewrite) {
  std::string text = link.value();
  const auto equals = text.find('=', text.find("href"));
  if (equals == std::string::npos || text.find("text/css") == std::string::npos) return;
  const auto [start, end] = address_at(text, equals + 1);
  link.set_value(
      text.replace(start, end - start, rewrite(text.substr(start, end - start), Resource::style_sheet)).c_str());
}

std::optional<Resource> resource_linked_by(std::string_view name) {
  if (name == "image" || name == "feImage") return Resource::image;
  static const auto others = words_of("filter linearGradient pattern radialGradient tref use");
  return std::ranges::find(others, name) != others.end() ? std::optional{Resource::element} : std::nullopt;
}

/// Follows the children of elements and their references within the file.
class UseFinder {
public:
  explicit UseFinder(Document& document) : document_(document), sheet_(document) {}

  std::vector<Element> find(Element start) && {
    for (const Element link : document_.style_sheet_links()) visit(link, 0);
    visit(start, 0);
    // What a style sheet refers to counts as used, whatever its rules match.
    for (const Element style : document_.style_elements()) visit(style, 0);
    std::vector<Element> used;
    for (const auto& entry : heights_) used.push_back(entry.first);
    std::ranges::sort(used, {}, &Element::offset_debug);
    return used;
  }

private:
  /// Returns how many levels lie below an element. One that is met again within itself has none.
  int visit(Element element, int depth) {
    const auto [entry, is_new] = heights_.try_emplace(element, 0);
    if (depth + entry->second > Document::deepest) {
      document_.fail(element, fmt::format("elements and what they refer to nest more than {} deep", Document::deepest));
    }
    if (!is_new) return entry->second;
    int height = 0;
    const auto follow = [&](Element next) { height = std::max(height, 1 + visit(next, depth + 1)); };
    rewrite_references(element, document_, [&](std::string_view address, Resource /*resource*/) {
      if (const Element target = document_.find(address)) follow(target);
      return std::string{address};
    });
    // What a foreignObject holds is not SVG.
    const std::string_view name = document_.name_of(element);
    for (const Element child : name == "foreignObject" ? Element{} : element) {
      if (!document_.paints_in_place(child) || !document_.conditions_hold(child)) continue;
      if (canonical_name(value_in(sheet_.declarations_for(child), "display")) != "none") follow(child);
      if (name == "switch") break;
    }
    return entry->second = height;
  }

  Document& document_;
  StyleSheet sheet_;
  std::map<Element, int> heights_;
};

}  // namespace

std::string rewrite_references(std::string_view css, const RewriteAddress& rewrite) {
  return rewrite_css(without_comments(css), {}, rewrite);
}

void rewrite_references(Element element, const Document& document, const RewriteAddress& rewrite) {
  if (element.type() == pugi::node_pi) return rewrite_style_sheet_link(element, rewrite);
  const std::string_view name = document.name_of(element);
  if (name == "style") set_text_of_style(element, rewrite_references(text_of_style(element), rewrite));
  const auto set = [](pugi::xml_attribute attribute, const std::string& value) {
    if (value != attribute.value()) attribute.set_value(value.c_str());
  };
  if (const auto resource = resource_linked_by(name)) {
    const pugi::xml_attribute link = Document::link_of(element);
    if (!trimmed(link.value()).empty()) set(link, rewrite(trimmed(link.value()), *resource));
  }
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const std::string_view property = attribute.name(), value = attribute.value();
    if (value.find('(') == std::string_view::npos) continue;
    if (property == "style") set(attribute, rewrite_references(value, rewrite));
    if (refers_to_elements(property)) set(attribute, rewrite_css(value, std::string{property}, rewrite));
  }
}

std::vector<Element> elements_in_use(Document& document, Element start) { return UseFinder{document}.find(start); }

}  // namespace kiln::svg
