#include "formats/volume/nrrd_notes.hpp"

#include "formats/extra.hpp"

#include <fmt/format.h>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/support/words.hpp>

#include <boost/algorithm/string/replace.hpp>

namespace kiln::io {
namespace {

constexpr const char *nrrd_comments_key = "nrrd:comments", *nrrd_sample_units_key = "nrrd:sample-units";
constexpr std::string_view content_field = "content";

/// What the fields of a header may take, beside its notes.
constexpr std::size_t room_for_fields = 1 << 14;

/// A key or a value is one line, in which `\n` stands for a line break and `\\` for a backslash.
std::string nrrd_unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    plain += pair == R"(\n)" ? '\n' : text[i];
    if (pair == R"(\n)" || pair == R"(\\)") ++i;
  }
  return as_utf8(plain);
}

std::string nrrd_escaped(std::string text) {
  boost::replace_all(text, R"(\)", R"(\\)");
  for (const auto* line_break : {"\r\n", "\r", "\n"}) boost::replace_all(text, line_break, R"(\n)");
  std::erase(text, '\0');
  return text;
}

}  // namespace

void read_nrrd_notes(Metadata& metadata, const NrrdHeader& header) {
  if (header.has(content_field)) metadata.text.emplace_back(content_field, as_utf8(header.text(content_field)));
  for (const auto& [key, value] : header.pairs()) {
    if (key == mark_keyword && is_mark(value)) {
      metadata.file.mark = value;
    } else {
      metadata.text.emplace_back(nrrd_unescaped(key), nrrd_unescaped(value));
    }
  }
  if (!header.comments().empty()) metadata.extra[nrrd_comments_key] = header.comments();
  if (header.has("sample units")) metadata.extra[nrrd_sample_units_key] = header.text("sample units");
}

std::string nrrd_note_lines(const SaveRequest& request) {
  const Metadata& metadata = request.levels.front().metadata;
  std::string lines;
  const auto add = [&](std::string_view what, std::string_view more, bool allowed = true) {
    if (allowed && lines.size() + more.size() <= NrrdHeader::longest - room_for_fields) {
      lines += more;
    } else {
      request.warn(fmt::format("an NRRD header cannot hold the note {}, which is left out", in_quotes(what)));
    }
  };
  if (const auto units = extra_text(metadata, nrrd_sample_units_key); !units.empty() && !metadata.computed) {
    add("sample units", fmt::format("sample units: {}\n", units));
  }
  if (request.params.boolean("keep-metadata")) add("#", extra_text(metadata, nrrd_comments_key));

  bool has_content = false;
  for (const auto& [key, value] : metadata.text) {
    if (key == content_field && !has_content && value.find_first_of("\r\n") == std::string::npos) {
      add(key, fmt::format("{}: {}\n", content_field, value));
      has_content = true;
    } else {
      const std::string name = nrrd_escaped(key);
      add(key, fmt::format("{}:={}\n", name, nrrd_escaped(value)), is_nrrd_key(name) && name != mark_keyword);
    }
  }
  return lines;
}

}  // namespace kiln::io
