#include "formats/pnm/header.hpp"

#include <fmt/format.h>
#include <kiln/formats/byte_stream.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/support/words.hpp>

namespace kiln::io {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_blank(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// Comments go to `notes`, unless that is null.
void skip_comment(ByteStream& stream, Metadata* notes) {
  if (stream.peek() != '#') return;
  std::string comment;
  for (stream.get(); stream.peek() >= 0 && stream.peek() != '\n' && stream.peek() != '\r';) {
    const auto byte = static_cast<char>(stream.get());
    if (notes != nullptr) comment += byte;
  }
  if (notes != nullptr) add_comment_line(*notes, comment);
}

void skip_blanks(ByteStream& stream, Metadata* notes) {
  for (skip_comment(stream, notes); is_blank(stream.peek()); skip_comment(stream, notes)) stream.get();
}

std::string next_word(ByteStream& stream, Metadata* notes) {
  constexpr std::size_t longest = 100;
  skip_blanks(stream, notes);
  std::string word(1, static_cast<char>(stream.get()));
  while (word.size() < longest && stream.peek() > ' ' && stream.peek() != '#') word += static_cast<char>(stream.get());
  return word;
}

std::uint64_t next_number(ByteStream& stream, Metadata* notes) {
  const std::string word = next_word(stream, notes);
  if (word.size() > 18 || word.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(fmt::format("the PNM file has {} where a whole number belongs", in_quotes(word)));
  }
  return std::stoull(word);
}

void read_pam_fields(ByteStream& stream, PnmHeader& header) {
  Metadata* notes = &header.metadata;
  for (auto key = next_word(stream, notes); key != "ENDHDR"; key = next_word(stream, notes)) {
    if (key == "WIDTH") {
      header.width = next_number(stream, notes);
    } else if (key == "HEIGHT") {
      header.height = next_number(stream, notes);
    } else if (key == "DEPTH") {
      header.samples = next_number(stream, notes);
    } else if (key == "MAXVAL") {
      header.maximum = next_number(stream, notes);
    } else if (key == "TUPLTYPE") {
      if (!header.tuple_type.empty()) header.tuple_type += ' ';
      header.tuple_type += trimmed(stream.line());
    } else {
      throw Error(fmt::format("the PAM header has the unknown field {}", in_quotes(key)));
    }
  }
  constexpr std::uint64_t most_samples = 4096;
  if (header.samples < 1 || header.samples > most_samples) {
    throw Error(fmt::format("the PAM file has a DEPTH of {}; kiln reads 1 to {}", header.samples, most_samples));
  }
}

void read_pnm_fields(ByteStream& stream, PnmHeader& header) {
  Metadata* notes = &header.metadata;
  header.samples = header.kind == '3' || header.kind == '6' || header.kind == 'F' ? 3 : 1;
  header.width = next_number(stream, notes);
  header.height = next_number(stream, notes);
  if (header.is_float()) {
    const std::string word = next_word(stream, notes);
    const auto scale = read_number(word);
    if (!scale) throw Error("the PFM header lacks the number that gives its byte order");
    if (*scale < 0) header.order = std::endian::little;
    header.is_float_data = word.ends_with(pfm_data_suffix);
  } else if (!header.is_bitmap()) {
    header.maximum = next_number(stream, notes);
  }
}

/// Whether an image starts at this offset, or after some blanks.
bool pnm_follows(ByteSource& file, std::uint64_t offset) {
  std::array<std::byte, 256> buffer{};
  const std::string_view text = text_of(buffer).substr(0, file.read_some(offset, buffer));
  return is_pnm(bytes_of(text.substr(std::min(text.find_first_not_of(white_space), text.size()))));
}

}  // namespace

bool is_pnm(std::span<const std::byte> start) {
  std::string_view text = text_of(start);
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.size() > 2 && text[0] == 'P' && std::string_view{"1234567fF"}.find(text[1]) != std::string_view::npos &&
         (is_blank(text[2]) || text[2] == '#');
}

PnmHeader read_pnm_header(ByteStream& stream) {
  std::string magic = next_word(stream, nullptr);
  if (magic.starts_with(byte_order_mark)) magic.erase(0, byte_order_mark.size());
  if (!is_pnm(bytes_of(magic + ' '))) throw Error("a PNM file starts with P1 to P7, Pf or PF");
  PnmHeader header{.kind = magic[1]};
  (header.kind == '7' ? read_pam_fields : read_pnm_fields)(stream, header);
  if (header.maximum < 1 || header.maximum > 65535) {
    throw Error(fmt::format("the PNM header gives a maximum of {}; it must be 1 to 65535", header.maximum));
  }
  if (header.tuple_type.empty() && header.samples == 1) header.tuple_type = "GRAYSCALE";
  if (header.tuple_type.empty() && header.samples == 3) header.tuple_type = "RGB";
  const Region bounds = checked_bounds(header.width, header.height);
  // The count of bytes must not overflow either.
  checked_bounds(header.width, header.height, header.samples);

  const std::uint64_t needed = header.row_bytes() * header.height;
  // PAM's header ends with its line. One blank ends the others, since the first sample may look like another; the size
  // tells whether CRLF was meant.
  while (header.kind == '7' && (stream.peek() == ' ' || stream.peek() == '\t')) stream.get();
  skip_comment(stream, &header.metadata);
  if (stream.get() == '\r' && stream.peek() == '\n' && stream.bytes_left() > needed) stream.get();
  if (stream.bytes_left() < needed) {
    throw Error(fmt::format("the PNM file is truncated: it is too short for {} pixels", to_string(bounds)));
  }
  return header;
}

bool skip_to_next_pnm(ByteStream& stream, const PnmHeader& header) {
  if (header.is_text()) {
    for (skip_blanks(stream, nullptr); stream.peek() >= '0' && stream.peek() <= '9'; skip_blanks(stream, nullptr)) {
      stream.get();
    }
    return pnm_follows(stream.source(), stream.offset());
  }
  if (!pnm_follows(stream.source(), stream.offset() + header.row_bytes() * header.height)) return false;
  std::vector<std::byte> row(header.row_bytes());
  for (std::uint64_t y = 0; y < header.height; ++y) stream.read(row);
  return true;
}

std::uint64_t next_pnm_number(ByteStream& stream) { return next_number(stream, nullptr); }

bool next_pnm_bit(ByteStream& stream) {
  skip_blanks(stream, nullptr);
  const auto digit = stream.get();
  if (digit != '0' && digit != '1') throw Error("the PBM file has something other than 0 or 1 for a pixel");
  return digit == '1';
}

}  // namespace kiln::io
