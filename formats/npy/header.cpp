#include "formats/npy/header.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>

namespace kiln::io {
namespace {

/// NumPy's codes, in the order of SampleType.
constexpr std::array<std::string_view, 9> npy_codes{"u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"};
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

Error bad_npy_header() { return Error{"the NumPy header is damaged"}; }

/// What follows a key in the header's Python dictionary, which has lost its spaces and has single quotes.
std::string_view after_key(std::string_view dictionary, std::string_view key) {
  const auto at = dictionary.find(fmt::format("'{}':", key));
  if (at == std::string_view::npos) throw bad_npy_header();
  return dictionary.substr(at + key.size() + 3);
}

void parse_dtype(std::string_view text, NpyHeader& header) {
  if (!text.starts_with('\'')) throw Error("the array holds records; save one field of it instead");
  auto code = text.substr(1, text.find('\'', 1) - 1);
  if (code.find_first_of("<>|=") == 0) {
    header.swapped = (code[0] == '<' || code[0] == '>') && code[0] != native_order;
    code.remove_prefix(1);
  }
  if (std::ranges::count(npy_codes, code) == 0 && code != "b1" && code != "i8" && code != "u8") {
    throw Error(fmt::format("the array's dtype is {}; kiln reads booleans, integers and floats of up to 64 bits",
                            in_quotes(code)));
  }
  header.kind = code[0];
  header.item_size = code[1] - '0';
}

bool parse_truth(std::string_view text) {
  if (!text.starts_with("True") && !text.starts_with("False")) throw bad_npy_header();
  return text.starts_with("True");
}

std::vector<std::uint64_t> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) throw bad_npy_header();
  std::vector<std::uint64_t> shape;
  for (text.remove_prefix(1); !text.starts_with(')');) {
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (parsed.ec != std::errc{}) throw bad_npy_header();
    text.remove_prefix(parsed.ptr - text.data());
    // Python 2 marked long integers with an L.
    while (text.starts_with('L') || text.starts_with(',')) text.remove_prefix(1);
  }
  return shape;
}

}  // namespace

SampleType NpyHeader::sample_type() const {
  if (kind == 'b') return SampleType::u8;
  if (item_size == 8) return SampleType::f64;
  return static_cast<SampleType>(std::ranges::find(npy_codes, fmt::format("{}{}", kind, item_size)) -
                                 npy_codes.begin());
}

Widened NpyHeader::widened() const {
  if (item_size < 8 || kind == 'f') return Widened::no;
  return kind == 'i' ? Widened::from_i64 : Widened::from_u64;
}

NpyHeader read_npy_header(ByteSource& file) {
  std::array<std::uint8_t, 12> start{};
  file.read(0, std::as_writable_bytes(std::span{start}));
  if (!text_of(std::as_bytes(std::span{start})).starts_with(npy_signature)) throw Error("not a NumPy .npy file");
  const int version = start[6];
  if (version < 1 || version > 3) throw Error(fmt::format("version {} of the .npy format is not supported", version));
  if (version > 1 && start[11] != 0) throw bad_npy_header();
  const std::size_t length = start[8] | start[9] << 8 | (version > 1 ? start[10] << 16 : 0);
  const std::size_t text_offset = version > 1 ? 12 : 10;
  if (text_offset + length > file.size()) throw Error("the NumPy file is truncated");

  std::string dictionary(length, ' ');
  file.read(text_offset, std::as_writable_bytes(std::span{dictionary}));
  std::erase_if(dictionary, [](unsigned char letter) { return std::isspace(letter) != 0; });
  std::ranges::replace(dictionary, '"', '\'');

  NpyHeader header{.fortran_order = parse_truth(after_key(dictionary, "fortran_order")),
                   .shape = parse_shape(after_key(dictionary, "shape")),
                   .data_offset = text_offset + length};
  parse_dtype(after_key(dictionary, "descr"), header);

  auto needed = static_cast<double>(header.item_size);
  for (const auto side : header.shape) needed *= static_cast<double>(side);
  if (const auto held = file.size() - header.data_offset; needed > static_cast<double>(held)) {
    throw Error(fmt::format("the NumPy file is truncated: shape ({}) needs {:.0f} bytes, and it holds {}",
                            fmt::join(header.shape, ", "), needed, held));
  }
  return header;
}

std::string npy_header_for(SampleType type, const std::vector<std::int64_t>& shape) {
  auto dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                size_of(type) == 1 ? '|' : native_order, npy_codes.at(static_cast<std::size_t>(type)),
                                fmt::join(shape, ", "));
  // The format aligns the data to 64 bytes, and ends the header with a newline.
  constexpr std::size_t before = 10, alignment = 64;
  dictionary.append(alignment - 1 - (before + dictionary.size()) % alignment, ' ').push_back('\n');
  const std::array version_and_length{'\1', '\0', static_cast<char>(dictionary.size() % 256),
                                      static_cast<char>(dictionary.size() / 256)};
  return std::string{npy_signature}.append(version_and_length.begin(), version_and_length.end()).append(dictionary);
}

}  // namespace kiln::io
