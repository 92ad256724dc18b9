#include "ops/vector/svg/document.hpp"

#include "formats/volume/gzip_source.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace kiln::svg {
namespace {

constexpr double most_elements = 4e6, most_characters = 5e8;
constexpr std::size_t most_styling_steps = 100'000'000;

/// The `<!ENTITY name "value">` of a document type, in which Illustrator keeps styles.
std::map<std::string, std::string, std::less<>> entities_of(std::string_view doctype) {
  constexpr std::string_view keyword = "<!ENTITY";
  std::map<std::string, std::string, std::less<>> entities;
  for (auto at = doctype.find(keyword); at != std::string_view::npos; at = doctype.find(keyword, at)) {
    at += keyword.size();
    const auto open = doctype.find_first_of("\"'", at);
    if (open == std::string_view::npos) break;
    const auto close = doctype.find(doctype[open], open + 1);
    entities.emplace(fmt::format("&{};", trimmed(doctype.substr(at, open - at))),
                     doctype.substr(open + 1, close - open - 1));
    at = close;
  }
  return entities;
}

/// An .svgz file is unpacked.
std::string text_of_drawing(const std::shared_ptr<ByteSource>& file) {
  std::string text(file->size(), '\0');
  file->read(0, std::as_writable_bytes(std::span{text}));
  if (!io::is_gzip(io::bytes_of(text))) return text;

  constexpr std::size_t piece = 1 << 16, most = 256 << 20;
  const auto gzip = io::open_gzip(file);
  text.clear();
  for (std::size_t size = 0; text.size() == size; size += piece) {
    if (size >= most) throw Error(fmt::format("it unpacks to more than {} MiB", most >> 20));
    text.resize(size + piece);
    text.resize(size + gzip->read_some(size, std::as_writable_bytes(std::span{text}.subspan(size))));
  }
  return text;
}

}  // namespace

Document::Document(const std::shared_ptr<ByteSource>& file, Warn warn)
    : file_(file), text_(text_of_drawing(file)), warn_(std::move(warn)) {
  const auto parsed = xml_.load_buffer_inplace(text_.data(), text_.size(), pugi::parse_default | pugi::parse_doctype);
  is_utf8_ = parsed.encoding == pugi::encoding_utf8;
  if (!parsed) throw Error(fmt::format("{}: not well-formed XML: {}", position(parsed.offset), parsed.description()));

  const std::string_view name = root().name();
  prefix_ = name.substr(0, name.find(':') + 1);
  if (name_of(root()) != "svg") fail(root(), "an SVG drawing starts with <svg>");
  for (const Element node : xml_) {
    if (node.type() == pugi::node_doctype) entities_ = entities_of(node.value());
  }
  index(root(), 0);
}

void Document::index(Element element, int depth) {
  if (depth > deepest) fail(element, fmt::format("elements nest more than {} deep", deepest));
  if (!entities_.empty()) expand_entities(element);
  if (const auto id = element.attribute("id")) ids_.emplace(id.value(), element);
  const std::string_view name = name_of(element);
  if (name == "style") style_elements_.push_back(element);
  if (name == "path") path_elements_.push_back(element);
  for (const Element child : element) index(child, depth + 1);
}

void Document::expand_entities(Element element) {
  for (pugi::xml_attribute attribute : element.attributes()) {
    std::string_view rest = attribute.value();
    if (rest.find('&') == std::string_view::npos) continue;
    std::string expanded;
    while (!rest.empty()) {
      const auto end = std::min(rest.find_first_of("&;", 1), rest.size());
      const auto piece = rest.substr(0, rest.substr(end).starts_with(';') ? end + 1 : end);
      const auto entity = entities_.find(piece);
      const std::string_view meaning = entity == entities_.end() ? piece : entity->second;
      counted_.characters += static_cast<double>(meaning.size());
      if (counted_.characters > most_characters / 10) fail(element, "the entities expand to more than 50 MB");
      expanded += meaning;
      rest.remove_prefix(piece.size());
    }
    attribute.set_value(expanded.c_str());
  }
}

std::string_view Document::name_of(Element element) const {
  std::string_view name = element.name();
  if (name.starts_with(prefix_)) name.remove_prefix(prefix_.size());
  if (name.starts_with("svg:")) name.remove_prefix(4);
  return name.find(':') == std::string_view::npos ? name : "";
}

Element Document::find(std::string_view reference) const {
  reference = trimmed(reference);
  if (reference.starts_with("url(")) reference = trimmed(reference.substr(4, reference.find(')') - 4));
  if (reference.starts_with('"') || reference.starts_with('\'')) reference = reference.substr(1, reference.size() - 2);
  const auto found = reference.starts_with('#') ? ids_.find(reference.substr(1)) : ids_.end();
  return found == ids_.end() ? Element{} : found->second;
}

Element Document::target_of(Element use) const {
  if (const auto plain = use.attribute("href")) return find(plain.value());
  const auto is_link = [](pugi::xml_attribute each) { return std::string_view{each.name()}.ends_with(":href"); };
  return find(use.find_attribute(is_link).value());
}

void Document::count(Element element) {
  const Size size = size_of(element, 0);
  counted_.elements += size.elements;
  counted_.characters += size.characters;
  if (counted_.elements > most_elements || counted_.characters > most_characters) {
    fail(element, "with each <use> and clip written out, the drawing has more than 4 million elements or 500 MB");
  }
}

void Document::count_styling(Element element, std::size_t steps) {
  styling_steps_ += steps;
  if (styling_steps_ > most_styling_steps) {
    fail(element, "styling the drawing takes more than 100 million selectors, declarations and dash lengths");
  }
}

Document::Size Document::size_of(Element element, int depth) {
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
  const Element target = target_of(use);
  if (const auto known = target_sizes_.find(target); known != target_sizes_.end()) return known->second;
  if (!open_targets_.insert(target).second) {
    fail(use, fmt::format("it refers to itself, by way of #{}", target.attribute("id").value()));
  }
  const Size size = size_of(target, depth);
  open_targets_.erase(target);
  return target_sizes_[target] = size;
}

std::string Document::position(std::ptrdiff_t offset) const {
  // The parser counts in the UTF-8 that it makes of other encodings, which is not kept.
  if (!is_utf8_) return fmt::format("character {}", offset + 1);
  if (original_text_.empty()) original_text_ = text_of_drawing(file_);
  const std::string_view before = std::string_view{original_text_}.substr(0, offset);
  return fmt::format("line {}", 1 + std::count(before.begin(), before.end(), '\n'));
}

void Document::warn(Element where, const std::string& problem) {
  constexpr std::size_t most_warnings = 50;
  if (warned_.size() < most_warnings && warned_.insert(problem).second) {
    warn_(fmt::format("{}: {}", position(where.offset_debug()), problem));
  }
}

void Document::fail(Element where, std::string_view problem) const {
  throw Error(fmt::format("{}: <{}>: {}", position(where.offset_debug()), where.name(), problem));
}

}  // namespace kiln::svg
