#include "ops/vector/svg/document.hpp"

#include "ops/vector/svg/xml_text.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <utility>

namespace kiln::svg {
namespace {

constexpr double most_elements = 6e6, most_characters = 2e9;
constexpr std::size_t most_styling_steps = 100'000'000;

}  // namespace

void set_attribute(Element element, const char* name, const std::string& value) {
  pugi::xml_attribute attribute = element.attribute(name);
  if (attribute.empty()) attribute = element.append_attribute(name);
  attribute.set_value(value.c_str());
}

Document::Document(const std::shared_ptr<ByteSource>& file, Blanks blanks) : file_(file), text_(xml_text_of(file)) {
  const unsigned options = pugi::parse_default | pugi::parse_pi | (blanks == Blanks::kept ? pugi::parse_ws_pcdata : 0);
  const auto parsed = xml_.load_buffer_inplace(text_.data(), text_.size(), options, pugi::encoding_utf8);
  if (!parsed)
    throw Error(fmt::format("line {}: not well-formed XML: {}", line_at(parsed.offset), parsed.description()));

  const std::string_view name = root().name();
  if (name != "svg" && !name.ends_with(":svg")) fail(root(), "an SVG drawing starts with <svg>");
  if (name != "svg") prefixes_.emplace_back(name.substr(0, name.find(':') + 1));
  index(root(), 0);
  count(root());
}

void Document::index(Element element, int depth) {
  constexpr std::size_t most_prefixes = 16;
  if (depth > deepest) fail(element, fmt::format("elements nest more than {} deep", deepest));
  for (const auto attribute : element.attributes()) {
    const std::string_view name = attribute.name();
    if (name == "id") ids_.emplace(attribute.value(), element);
    if (!name.starts_with("xmlns:") || std::string_view{attribute.value()} != "http://www.w3.org/2000/svg") continue;
    const std::string prefix = fmt::format("{}:", name.substr(name.find(':') + 1));
    if (std::ranges::find(prefixes_, prefix) == prefixes_.end()) prefixes_.push_back(prefix);
    if (prefixes_.size() > most_prefixes) fail(element, "SVG's namespace has too many prefixes");
  }
  const std::string_view name = name_of(element);
  if (name == "style") style_elements_.push_back(element);
  if (name == "path") path_elements_.push_back(element);
  // It could copy any text that lies beside the drawing into the picture.
  if ((name == "include" || std::string_view{element.name()}.ends_with(":include")) &&
      !element.attribute("href").empty()) {
    fail(element, "XInclude is not followed; have `xmllint --xinclude` write it out");
  }
  for (const Element child : element) index(child, depth + 1);
}

std::vector<Element> Document::style_sheet_links() const {
  const auto links = xml_.children("xml-stylesheet");
  return {links.begin(), links.end()};
}

std::string Document::written() const {
  std::ostringstream text;
  for (const Element link : style_sheet_links()) link.print(text, "", pugi::format_raw, pugi::encoding_utf8);
  root().print(text, "", pugi::format_raw, pugi::encoding_utf8);
  return std::move(text).str();
}

std::string_view Document::name_of(Element element) const {
  if (element.type() != pugi::node_element) return {};
  const std::string_view name = element.name(), prefix = name.substr(0, name.find(':') + 1);
  return prefix.empty() || std::ranges::find(prefixes_, prefix) != prefixes_.end() ? name.substr(prefix.size()) : "";
}

Element Document::find(std::string_view reference) const {
  reference = trimmed(reference);
  if (reference.starts_with("url(")) reference = trimmed(reference.substr(4, reference.find(')') - 4));
  if (reference.starts_with('"') || reference.starts_with('\'')) reference = reference.substr(1, reference.size() - 2);
  const auto found = reference.starts_with('#') ? ids_.find(reference.substr(1)) : ids_.end();
  return found == ids_.end() ? Element{} : found->second;
}

pugi::xml_attribute Document::link_of(Element element) {
  if (const auto plain = element.attribute("href")) return plain;
  return element.find_attribute(
      [](pugi::xml_attribute each) { return std::string_view{each.name()}.ends_with(":href"); });
}

bool Document::conditions_hold(Element element) const {
  if (!element.attribute("requiredExtensions").empty()) return false;
  if (name_of(element) == "foreignObject" && name_of(element.parent()) == "switch") {
    for (Element later = element.next_sibling(); !later.empty(); later = later.next_sibling()) {
      if (paints_in_place(later)) return false;
    }
  }
  const auto languages = element.attribute("systemLanguage");
  const auto is_english = [](std::string_view tag) { return tag == "en" || tag.starts_with("en-"); };
  return languages.empty() || std::ranges::any_of(words_of(languages.value(), " ,"), is_english);
}

bool Document::paints_in_place(Element element) const {
  static const auto others = words_of(
      "animate animateColor animateMotion animateTransform clipPath color-profile cursor defs desc filter font "
      "font-face linearGradient marker mask metadata pattern radialGradient script set style symbol title view");
  const std::string_view name = name_of(element);
  return !name.empty() && std::ranges::find(others, name) == others.end();
}

void Document::count(Element element) {
  const Size size = size_of(element, 0);
  counted_.elements += size.elements;
  counted_.characters += size.characters;
  if (counted_.elements > most_elements || counted_.characters > most_characters) {
    fail(element, "with each <use> and clip written out, the drawing has more than 6 million elements or 2 GB");
  }
}

void Document::count_styling(Element element, std::size_t steps) {
  constexpr std::size_t steps_between_checks = 1 << 16;
  const std::size_t before = std::exchange(styling_steps_, styling_steps_ + steps);
  if (before / steps_between_checks != styling_steps_ / steps_between_checks) throw_if_cancelled();
  if (styling_steps_ > most_styling_steps) {
    fail(element, "styling the drawing takes more than 100 million selectors, declarations and dash lengths");
  }
}

Document::Size Document::size_of(Element element, int depth) {
  if (element.type() != pugi::node_element) return {};
  if (depth > deepest) fail(element, fmt::format("elements nest more than {} deep", deepest));
  Size size = name_of(element) == "use" ? size_of_target(element, depth + 1) : Size{};
  size.elements += 1;
  size.characters += static_cast<double>(std::strlen(element.name()));
  for (const auto attribute : element.attributes()) {
    size.characters += static_cast<double>(std::strlen(attribute.name()) + std::strlen(attribute.value()));
  }
  for (const Element child : element) {
    const Size inner = size_of(child, depth + 1);
    size.elements += inner.elements;
    size.characters += inner.characters;
  }
  return size;
}

Document::Size Document::size_of_target(Element use, int depth) {
  const auto [entry, is_new] = target_sizes_.try_emplace(target_of(use));
  if (is_new) entry->second = size_of(entry->first, depth);
  if (!entry->second) circular_use_ = use;
  return entry->second.value_or(Size{});
}

std::ptrdiff_t Document::line_at(std::ptrdiff_t offset) const {
  if (line_starts_.empty()) {
    const std::string text = xml_text_of(file_);
    line_starts_.push_back(0);
    for (auto at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1))
      line_starts_.push_back(at + 1);
  }
  return std::ranges::upper_bound(line_starts_, static_cast<std::size_t>(offset)) - line_starts_.begin();
}

void Document::fail(Element where, std::string_view problem) const {
  throw Error(fmt::format("line {}: <{}>: {}", line_at(where.offset_debug()), where.name(), problem));
}

void Document::give_up(Element where, std::string_view feature) const {
  throw Unsupported(fmt::format("{} on line {}", feature, line_at(where.offset_debug())));
}

}  // namespace kiln::svg
