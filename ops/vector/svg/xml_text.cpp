#include "ops/vector/svg/xml_text.hpp"

#include "formats/volume/gzip_source.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace kiln::svg {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF", doctype_start = "<!DOCTYPE";

/// What follows the first `end`, or nothing if there is none.
std::string_view after(std::string_view text, std::string_view end) {
  const auto found = text.find(end);
  return text.substr(found == std::string_view::npos ? text.size() : found + end.size());
}

/// Passes over white space, comments and processing instructions.
std::string_view after_comments(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
    if (!text.starts_with("<!--") && !text.starts_with("<?")) return text;
    text = after(text, text[1] == '?' ? "?>" : "-->");
  }
}

std::string unpacked_text(const std::shared_ptr<ByteSource>& file) {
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

/// By the first bytes or the XML declaration, as in appendix F of XML 1.0. Empty for UTF-8.
std::string encoding_of(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr std::pair<std::string_view, const char*> starts[]{
      {"\xFF\xFE\0\0"sv, "UTF-32"}, {"\0\0\xFE\xFF"sv, "UTF-32"}, {"\xFF\xFE", "UTF-16"},
      {"\xFE\xFF", "UTF-16"},       {"<\0"sv, "UTF-16LE"},        {"\0<"sv, "UTF-16BE"}};
  for (const auto& [start, name] : starts) {
    if (text.starts_with(start)) return name;
  }
  if (!text.starts_with("<?xml")) return {};
  const auto words = words_of(after(text.substr(0, text.find("?>")), "encoding"), " \t\r\n=\"'/");
  // Some tools declare UTF-16 and write UTF-8.
  if (words.empty() || canonical_name(words.front()).starts_with("utf")) return {};
  const bool is_ascii = std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
  return is_ascii ? "" : std::string{words.front()};
}

std::string in_utf8(std::string text) {
  const std::string encoding = encoding_of(text);
  if (encoding.empty()) return text;
  constexpr std::size_t most_growth = 4;
  std::string converted(most_growth * text.size(), '\0');
  char *from = text.data(), *to = converted.data();
  std::size_t unread = text.size(), room = converted.size();
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(fmt::format("its encoding, {}, is unknown", in_quotes(encoding)));
  }
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) throw Error(fmt::format("it is not text in {}, from byte {} on", encoding, from - text.data() + 1));
  converted.resize(converted.size() - room);
  return converted;
}

/// The `<!ENTITY name "value">` of a document type, in which Illustrator keeps namespaces and styles.
class Entities {
public:
  /// Reads the declarations at the start of the text, and returns what follows them.
  std::string_view read(std::string_view text) {
    for (text = after_comments(text); text.starts_with("<!") || text.starts_with('%'); text = after_comments(text)) {
      const std::string_view declaration = text;
      text = text.starts_with('%') ? after(text, ";") : after_declaration(text);
      if (declaration.starts_with("<!ENTITY")) add(declaration.substr(0, declaration.size() - text.size()));
    }
    return text;
  }

  bool empty() const { return values_.empty(); }

  void append_expanded(std::string_view text, std::string& result, int depth = 0) {
    constexpr int deepest = 16;
    constexpr std::size_t most_characters = 50'000'000;
    if (depth > deepest) throw Error(fmt::format("its entities nest more than {} deep", deepest));
    for (auto at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
      const auto end = std::min(text.find_first_of("&;", at + 1), text.size());
      const auto entity =
          text.substr(end).starts_with(';') ? values_.find(text.substr(at + 1, end - at - 1)) : values_.end();
      result += text.substr(0, entity == values_.end() ? end : at);
      text.remove_prefix(entity == values_.end() ? end : end + 1);
      if (entity == values_.end()) continue;
      const std::optional<std::string>& value = entity->second;
      if (!value)
        throw Error(fmt::format("the entity &{}; stands for another file, which is never read", entity->first));
      if ((characters_ += value->size() + 1) > most_characters) throw Error("its entities expand to more than 50 MB");
      append_expanded(*value, result, depth + 1);
    }
    result += text;
  }

private:
  static std::string_view after_declaration(std::string_view text) {
    for (auto at = text.find_first_of("\"'>"); at != std::string_view::npos; at = text.find_first_of("\"'>")) {
      if (text[at] == '>') return text.substr(at + 1);
      text = after(text.substr(at + 1), text.substr(at, 1));
    }
    return text.substr(text.size());
  }

  void add(std::string_view declaration) {
    const auto open = declaration.find_first_of("\"'");
    const auto words = words_of(declaration.substr(0, open));
    if (open == std::string_view::npos || words.size() < 2) return;
    if (words.size() > 2) {
      values_.emplace(words[1], std::nullopt);
      return;
    }
    const auto literal = declaration.substr(open + 1, declaration.find(declaration[open], open + 1) - open - 1);
    // Outside markup, a quote must not end the attribute in which the entity is used.
    const bool is_markup = literal.find('<') != std::string_view::npos;
    std::string value;
    for (const char letter : literal) {
      if (!is_markup && (letter == '"' || letter == '\'')) {
        value += letter == '"' ? "&quot;" : "&apos;";
      } else {
        value += letter == '\n' ? ' ' : letter;
      }
    }
    values_.emplace(words[1], std::move(value));
  }

  /// One that stands for another file has no value.
  std::map<std::string, std::optional<std::string>, std::less<>> values_;
  std::size_t characters_ = 0;
};

std::string with_entities_expanded(std::string text) {
  const std::string_view doctype = after_comments(std::string_view{text}.substr(text.starts_with(utf8_mark) ? 3 : 0));
  const auto bracket = doctype.starts_with(doctype_start) ? doctype.find_first_of("[>") : std::string_view::npos;
  if (bracket == std::string_view::npos || doctype[bracket] != '[') return text;
  Entities entities;
  const std::string_view body = entities.read(doctype.substr(bracket + 1));
  if (entities.empty()) return text;
  std::string expanded = text.substr(0, text.size() - body.size());
  entities.append_expanded(body, expanded);
  return expanded;
}

}  // namespace

bool starts_like_svg(std::span<const std::byte> start) {
  constexpr std::size_t enough = 4096;
  std::string text{
      io::text_of(io::is_gzip(start) ? io::peek_gzip(start, enough) : std::vector(start.begin(), start.end()))};
  // This leaves the ASCII letters of UTF-16.
  std::erase(text, '\0');
  text.erase(0, text.find_first_not_of("\xEF\xBB\xBF\xFE\xFF \t\r\n"));
  if (!text.starts_with('<')) return false;
  const std::string_view rest = after_comments(text);
  const auto words = words_of(rest.substr(rest.starts_with(doctype_start) ? doctype_start.size() : 0), " \t\r\n<>/[");
  return words.empty() || words.front() == "svg" || words.front().ends_with(":svg");
}

std::string xml_text_of(const std::shared_ptr<ByteSource>& file) {
  return with_entities_expanded(in_utf8(unpacked_text(file)));
}

}  // namespace kiln::svg
