#include "formats/png/text.hpp"

#include "formats/iptc.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/locale/encoding_utf.hpp>

namespace kiln::io {
namespace {

constexpr std::string_view xmp_keyword = "XML:com.adobe.xmp";

/// ImageMagick, Exiv2 and ExifTool store a block of bytes under this keyword and its kind. The text is the kind again,
/// the size, and the bytes in hexadecimal.
constexpr std::string_view raw_profile_keyword = "Raw profile type ";

/// Takes the bytes up to the next zero, and that, off the front.
std::string_view take_field(std::string_view& bytes) {
  const std::string_view field = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(field.size() + 1, bytes.size()));
  return field;
}

/// Nothing if it is damaged or larger than `room`, from which the work is deducted either way.
std::optional<std::string> inflated_text(std::string_view packed, std::size_t& room) {
  for (std::size_t guess = 4 * packed.size() + 1; room > 0; guess *= 4) {
    std::string text(std::min(guess, room), '\0');
    uLongf size = text.size();
    const int status = uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
                                  reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    room -= size;
    if (status == Z_OK) return text.substr(0, size);
    if (status != Z_BUF_ERROR || size < text.size()) break;
  }
  return std::nullopt;
}

/// The text of a chunk, given what follows its keyword.
std::optional<std::string> text_in(const PngChunk& chunk, std::string_view rest, std::size_t& room) {
  if (chunk.is("tEXt")) return std::string{rest};
  if (rest.size() < 2) return std::nullopt;
  if (chunk.is("zTXt")) return inflated_text(rest.substr(1), room);
  const bool is_compressed = rest[0] != 0;
  rest.remove_prefix(2);
  // The language, and the keyword in that language.
  take_field(rest);
  take_field(rest);
  return is_compressed ? inflated_text(rest, room) : std::string{rest};
}

/// Empty if it is not well formed.
std::string bytes_of_raw_profile(std::string_view text) try {
  const auto words = words_of(text);
  std::string digits;
  for (std::size_t i = 2; i < words.size(); ++i) digits += words[i];
  return boost::algorithm::unhex(digits);
} catch (const boost::algorithm::hex_decode_error&) {
  return {};
}

/// Other kinds are left out, since they may hold previews.
void add_raw_profile(Metadata& metadata, const std::string& kind, std::string_view bytes) {
  const auto keep = [](auto& block, std::string_view found) {
    if (!block && !found.empty()) block = shared_bytes(bytes_of(found));
  };
  if (bytes.starts_with(exif_signature)) return keep(metadata.exif, bytes.substr(exif_signature.size()));
  if (kind == "exif") keep(metadata.exif, bytes);
  if (kind == "xmp") keep(metadata.xmp, bytes);
  if (kind == "iptc" || kind == "8bim")
    keep(metadata.iptc, bytes.starts_with("8BIM") ? iptc_in_resources(bytes) : bytes);
}

std::string as_raw_profile(std::string_view kind, std::string_view bytes) {
  constexpr std::size_t digits_per_line = 72;
  const std::string digits = boost::algorithm::hex_lower(std::string{bytes});
  return fmt::format("\n{}\n{:8}\n{}\n", kind, bytes.size(), fmt::join(pieces_of(digits, digits_per_line), "\n"));
}

/// A keyword in Latin-1, if PNG allows it and gives it no other meaning.
std::optional<std::string> as_png_keyword(const std::string& keyword) {
  constexpr std::size_t longest = 79;
  const auto letters = boost::locale::conv::utf_to_utf<char32_t>(keyword);
  const auto is_printable = [](char32_t c) { return (c >= U' ' && c <= U'~') || (c >= U'¡' && c <= U'ÿ'); };
  const bool is_allowed = !letters.empty() && letters.size() <= longest && std::ranges::all_of(letters, is_printable) &&
                          trimmed(keyword) == keyword && keyword.find("  ") == std::string::npos;
  if (!is_allowed || keyword == xmp_keyword || keyword.starts_with(raw_profile_keyword)) return std::nullopt;
  return std::string(letters.begin(), letters.end());
}

PngText plain_text(std::string_view keyword, std::string_view text) {
  return {"tEXt", std::string{keyword}.append(1, '\0').append(text)};
}

/// Without compression, a language or a translated keyword.
PngText international_text(std::string_view keyword, std::string_view text) {
  return {"iTXt", std::string{keyword}.append(5, '\0').append(text)};
}

}  // namespace

void read_png_text(ByteSource& file, const PngContents& contents, Metadata& metadata, const Warn& warn) {
  std::size_t room = std::size_t{64} << 20;
  bool is_whole = true;
  for (const PngChunk& chunk : contents.chunks) {
    if (!chunk.is("tEXt") && !chunk.is("zTXt") && !chunk.is("iTXt")) continue;
    const std::string bytes = chunk.contents(file);
    std::string_view rest = bytes;
    const std::string_view keyword = take_field(rest);
    const auto text = text_in(chunk, rest, room);
    if (!text) {
      is_whole = false;
    } else if (keyword == xmp_keyword) {
      metadata.xmp = shared_bytes(bytes_of(*text));
    } else if (keyword.starts_with(raw_profile_keyword)) {
      add_raw_profile(metadata, canonical_name(keyword.substr(raw_profile_keyword.size())),
                      bytes_of_raw_profile(*text));
    } else {
      add_note(metadata, keyword, *text);
    }
  }
  if (!is_whole) warn("some of its text is damaged or too large to unpack, and is left out");
}

std::vector<PngText> png_text_chunks(const Metadata& metadata, std::string_view mark) {
  std::vector<PngText> chunks;
  if (metadata.xmp) chunks.push_back(international_text(xmp_keyword, text_of(*metadata.xmp)));
  if (metadata.iptc) {
    const std::string resource = iptc_as_resource(text_of(*metadata.iptc));
    chunks.push_back(plain_text(fmt::format("{}iptc", raw_profile_keyword), as_raw_profile("iptc", resource)));
  }
  for (const auto& [keyword, note] : metadata.text) {
    const auto own_keyword = as_png_keyword(keyword);
    const std::string text = as_utf8(as_comment(own_keyword ? comment_keyword : keyword, note));
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    chunks.push_back((is_ascii ? plain_text : international_text)(own_keyword ? *own_keyword : comment_keyword, text));
  }
  if (!mark.empty()) chunks.push_back(plain_text(mark_keyword, mark));
  return chunks;
}

}  // namespace kiln::io
