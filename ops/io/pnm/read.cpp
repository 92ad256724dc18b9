#include "ops/io/pnm/read.hpp"

#include "engine/words.hpp"
#include "ops/io/file_stream.hpp"
#include "ops/io/formats.hpp"
#include "ops/io/icc.hpp"

#include <fmt/format.h>

#include <bit>
#include <limits>

namespace kiln::io {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_blank(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

void skip_comment(FileStream& stream) {
  if (stream.peek() != '#') return;
  while (stream.peek() != '\n' && stream.peek() != '\r') stream.get();
}

void skip_blanks(FileStream& stream) {
  for (skip_comment(stream); is_blank(stream.peek()); skip_comment(stream)) stream.get();
}

std::string next_word(FileStream& stream) {
  constexpr std::size_t longest = 100;
  skip_blanks(stream);
  std::string word(1, static_cast<char>(stream.get()));
  while (word.size() < longest && stream.peek() > ' ' && stream.peek() != '#') word += static_cast<char>(stream.get());
  return word;
}

std::uint64_t next_number(FileStream& stream) {
  const std::string word = next_word(stream);
  if (word.size() > 18 || word.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(fmt::format("the PNM file has {} where a whole number belongs", in_quotes(word)));
  }
  return std::stoull(word);
}

struct PnmHeader {
  /// What follows the P.
  char kind = 0;
  std::uint64_t width = 0, height = 0, samples = 0, maximum = 1;
  bool cmyk = false;
  std::endian order = std::endian::big;

  bool is_bitmap() const { return kind == '1' || kind == '4'; }
  bool is_text() const { return kind <= '3'; }
  bool is_float() const { return kind == 'f' || kind == 'F'; }
  SampleType type() const { return is_float() ? SampleType::f32 : maximum > 255 ? SampleType::u16 : SampleType::u8; }

  /// For text, the least that a row can take.
  std::uint64_t row_bytes() const {
    return kind == '4' ? (width + 7) / 8 : width * samples * (is_text() ? 1 : size_of(type()));
  }
};

void read_pam_fields(FileStream& stream, PnmHeader& header) {
  for (auto key = next_word(stream); key != "ENDHDR"; key = next_word(stream)) {
    if (key == "WIDTH") {
      header.width = next_number(stream);
    } else if (key == "HEIGHT") {
      header.height = next_number(stream);
    } else if (key == "DEPTH") {
      header.samples = next_number(stream);
    } else if (key == "MAXVAL") {
      header.maximum = next_number(stream);
    } else if (key == "TUPLTYPE") {
      header.cmyk |= trimmed(stream.line()).starts_with("CMYK");
    } else {
      throw Error(fmt::format("the PAM header has the unknown field {}", in_quotes(key)));
    }
  }
  const std::uint64_t least = header.cmyk ? 4 : 1, most = header.cmyk ? 5 : 4;
  if (header.samples < least || header.samples > most) {
    throw Error(fmt::format("the PAM file has a DEPTH of {}; kiln reads {} to {}", header.samples, least, most));
  }
}

void read_pnm_fields(FileStream& stream, PnmHeader& header) {
  header.samples = header.kind == '3' || header.kind == '6' || header.kind == 'F' ? 3 : 1;
  header.width = next_number(stream);
  header.height = next_number(stream);
  if (header.is_float()) {
    const auto scale = read_number(next_word(stream));
    if (!scale) throw Error("the PFM header lacks the number that gives its byte order");
    if (*scale < 0) header.order = std::endian::little;
  } else if (!header.is_bitmap()) {
    header.maximum = next_number(stream);
  }
}

/// Leaves the stream at the first sample.
PnmHeader read_pnm_header(FileStream& stream) {
  std::string magic = next_word(stream);
  if (magic.starts_with(byte_order_mark)) magic.erase(0, byte_order_mark.size());
  if (!is_pnm(bytes_of(magic + ' '))) throw Error("a PNM file starts with P1 to P7, Pf or PF");
  PnmHeader header{.kind = magic[1]};
  (header.kind == '7' ? read_pam_fields : read_pnm_fields)(stream, header);
  if (header.maximum < 1 || header.maximum > 65535) {
    throw Error(fmt::format("the PNM header gives a maximum of {}; it must be 1 to 65535", header.maximum));
  }
  const Region bounds = checked_bounds(header.width, header.height);

  const std::uint64_t needed = header.row_bytes() * header.height;
  // PAM's header ends with its line. One blank ends the others, since the first sample may look like another; the size
  // tells whether CRLF was meant.
  while (header.kind == '7' && (stream.peek() == ' ' || stream.peek() == '\t')) stream.get();
  skip_comment(stream);
  if (stream.get() == '\r' && stream.peek() == '\n' && stream.bytes_left() > needed) stream.get();
  if (stream.bytes_left() < needed) {
    throw Error(fmt::format("the PNM file is truncated: it is too short for {} pixels", to_string(bounds)));
  }
  return header;
}

class PnmReader final : public Reader {
public:
  explicit PnmReader(const LoadRequest& request)
      : stream_(request.path),
        header_(read_pnm_header(stream_)),
        start_(stream_.offset()),
        is_data_(request.params.has("data") && request.params.boolean("data") && !header_.cmyk) {
    expect_no_choice(request.params);
    const auto channels = static_cast<int>(header_.samples) - (header_.cmyk ? 1 : 0);
    info_ = {checked_bounds(header_.width, header_.height),
             as_colour({.colours = channels, .light = Light::data, .type = header_.type()})};
    if (header_.cmyk) inks_.emplace(std::span<const std::byte>{}, info_.format, request.warn);
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return !header_.is_text(); }

  void read(const Pixels& band) override {
    if (inks_) row_.resize(header_.row_bytes());
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      std::byte* row = inks_ ? row_.data() : band.row(y);
      if (header_.is_bitmap()) {
        read_bits(y, row);
      } else if (header_.is_float()) {
        read_binary(info_.bounds.height - 1 - y, row);
      } else if (header_.type() == SampleType::u8) {
        read_integers(y, reinterpret_cast<std::uint8_t*>(row));
      } else {
        read_integers(y, reinterpret_cast<std::uint16_t*>(row));
      }
      if (inks_) (*inks_)(row, band.row(y), header_.width);
    }
  }

private:
  void read_binary(std::int64_t y, std::byte* row) const {
    const std::span bytes{row, header_.row_bytes()};
    stream_.file().read(start_ + y * bytes.size(), bytes);
    if (header_.order != std::endian::native) swap_bytes(bytes, size_of(header_.type()));
  }

  /// A set bit is black.
  void read_bits(std::int64_t y, std::byte* row) {
    row_.resize(header_.row_bytes());
    if (!header_.is_text()) read_binary(y, row_.data());
    for (std::size_t x = 0; x < header_.width; ++x) {
      const bool set = header_.is_text() ? next_bit() : (std::to_integer<int>(row_[x / 8]) & 0x80 >> x % 8) != 0;
      row[x] = set ? std::byte{0} : std::byte{255};
    }
  }

  bool next_bit() {
    skip_blanks(stream_);
    const auto digit = stream_.get();
    if (digit != '0' && digit != '1') throw Error("the PBM file has something other than 0 or 1 for a pixel");
    return digit == '1';
  }

  template <class Sample>
  void read_integers(std::int64_t y, Sample* row) {
    constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
    const auto maximum = static_cast<std::uint32_t>(header_.maximum);
    if (!header_.is_text()) read_binary(y, reinterpret_cast<std::byte*>(row));
    if (!header_.is_text() && maximum == full) return;
    for (Sample& sample : std::span{row, header_.width * header_.samples}) {
      const std::uint64_t value = header_.is_text() ? next_number(stream_) : sample;
      if (value > maximum) throw Error(fmt::format("the PNM file has a sample of {}, above its maximum", value));
      sample =
          static_cast<Sample>(is_data_ ? value : (static_cast<std::uint32_t>(value) * full + maximum / 2) / maximum);
    }
  }

  FileStream stream_;
  PnmHeader header_;
  std::uint64_t start_;
  /// Data keeps its numbers, while colour is stretched to the range of its type.
  bool is_data_;
  ImageInfo info_;
  std::optional<CmykToRgb> inks_;
  std::vector<std::byte> row_;
};

}  // namespace

bool is_pnm(std::span<const std::byte> start) {
  std::string_view text = text_of(start);
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.size() > 2 && text[0] == 'P' && std::string_view{"1234567fF"}.find(text[1]) != std::string_view::npos &&
         (is_blank(text[2]) || text[2] == '#');
}

std::unique_ptr<Reader> open_pnm(const LoadRequest& request) { return std::make_unique<PnmReader>(request); }

}  // namespace kiln::io
