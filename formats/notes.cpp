#include <kiln/formats/notes.hpp>

#include <fmt/format.h>
#include <kiln/formats/mark.hpp>
#include <kiln/support/words.hpp>

#include <boost/locale/encoding_utf.hpp>

namespace kiln::io {

std::string as_utf8(std::string_view bytes) {
  using boost::locale::conv::utf_to_utf;
  // The conversion skips whatever is not valid.
  std::string text = utf_to_utf<char>(std::string{bytes});
  if (text != bytes) {
    const auto* latin1 = reinterpret_cast<const unsigned char*>(bytes.data());
    text = utf_to_utf<char>(std::u32string(latin1, latin1 + bytes.size()));
  }
  std::erase(text, '\0');
  return text;
}

void add_note(Metadata& metadata, std::string_view keyword, std::string_view bytes) {
  std::string text = as_utf8(bytes);
  if (is_mark(text)) {
    metadata.file.mark = std::move(text);
  } else if (!text.empty()) {
    metadata.text.emplace_back(as_utf8(keyword), std::move(text));
  }
}

void add_comment_line(Metadata& metadata, std::string_view bytes) {
  const std::string_view line = trimmed(bytes);
  const bool continues = !metadata.text.empty() && metadata.text.back().first == comment_keyword;
  if (continues && !line.empty() && !is_mark(line)) {
    metadata.text.back().second += '\n' + as_utf8(line);
  } else {
    add_note(metadata, comment_keyword, line);
  }
}

std::string as_comment(std::string_view keyword, std::string_view text) {
  const std::string comment = keyword == comment_keyword ? std::string{text} : fmt::format("{}: {}", keyword, text);
  return is_mark(trimmed(comment)) ? fmt::format("{}: {}", comment_keyword, comment) : comment;
}

std::vector<std::string_view> pieces_of(std::string_view text, std::size_t longest) {
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::size_t size = std::min(text.size(), longest);
    while (size > 1 && size < text.size() && continues_character(text[size])) --size;
    pieces.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return pieces;
}

std::string comment_lines(const Metadata& metadata, std::string_view mark) {
  // Many programs read a header through a buffer of 128 bytes, and would take the rest of a longer line for a field.
  constexpr std::size_t longest = 112;
  std::string lines;
  for (const auto& [keyword, text] : metadata.text) {
    const std::string comment = as_utf8(as_comment(keyword, text));
    for (const std::string_view line : words_of(comment, "\n\r\f\v")) {
      for (const std::string_view piece : pieces_of(line, longest)) {
        lines += fmt::format("# {}\n", as_comment(comment_keyword, piece));
      }
    }
  }
  if (!mark.empty()) lines += fmt::format("# {}\n", mark);
  return lines;
}

}  // namespace kiln::io
