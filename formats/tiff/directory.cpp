#include "formats/tiff/directory.hpp"

#include <fmt/format.h>
#include <tiff.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace kiln::io {
namespace {

constexpr bool is_little_endian = std::endian::native == std::endian::little;

/// The raw files of Panasonic and Olympus have TIFF's directories, but a version number of their own.
constexpr std::uint64_t classic_versions[]{TIFF_VERSION_CLASSIC, 0x55, 0x4f52, 0x5352};

/// The bytes of an offset, which is also the room that a field has for its value.
constexpr std::size_t offset_bytes(bool big) { return big ? 8 : 4; }
/// The bytes of the number of fields, with which a directory starts.
constexpr std::size_t count_bytes(bool big) { return big ? 8 : 2; }

/// The bytes of one value of a field's type, or 0 if the type is unknown.
std::size_t bytes_of_type(std::uint16_t type) {
  constexpr std::array<std::size_t, TIFF_IFD8 + 1> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
  return type < sizes.size() ? sizes.at(type) : 0;
}

bool is_fraction(std::uint16_t type) { return type == TIFF_RATIONAL || type == TIFF_SRATIONAL; }

template <class Stored, class Number>
std::vector<Number> values_of(const TiffField& field) {
  std::vector<Number> values(field.value.size() / sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored stored{};
    std::memcpy(&stored, &field.value[i * sizeof stored], sizeof stored);
    values[i] = static_cast<Number>(stored);
  }
  return values;
}

std::vector<double> quotients_of(const std::vector<double>& pairs) {
  std::vector<double> quotients;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2)
    quotients.push_back(pairs[i + 1] == 0 ? 0 : pairs[i] / pairs[i + 1]);
  return quotients;
}

/// Appends an integer of `size` bytes in the machine's order.
void put_integer(std::vector<std::byte>& bytes, std::uint64_t integer, std::size_t size) {
  const auto all = std::as_bytes(std::span{&integer, 1});
  std::ranges::copy(is_little_endian ? all.first(size) : all.last(size), std::back_inserter(bytes));
}

}  // namespace

TiffField TiffField::of_text(std::string_view text) {
  std::vector<char> letters(text.begin(), text.end());
  letters.push_back(0);
  return of(TIFF_ASCII, letters);
}

TiffSource::TiffSource(ByteSource& file)
    : TiffSource([&file](std::uint64_t offset, std::span<std::byte> bytes) { file.read(offset, bytes); }, file.size()) {
}

TiffSource::TiffSource(std::span<const std::byte> block)
    : TiffSource(
          [block](std::uint64_t offset, std::span<std::byte> bytes) {
            std::ranges::copy(block.subspan(offset, bytes.size()), bytes.begin());
          },
          block.size()) {}

TiffSource::TiffSource(Read read, std::uint64_t size) : read_(std::move(read)), size_(size) {
  swapped_ = (text_of(bytes_at(0, 2)) == "II") != is_little_endian;
  const auto version = integer_of(bytes_at(2, 2));
  big_ = version == TIFF_VERSION_BIG;
  if (!big_ && std::ranges::count(classic_versions, version) == 0) throw Error("it is not a TIFF file");
}

std::uint64_t TiffSource::first_directory() const {
  return integer_of(bytes_at(offset_bytes(big_), offset_bytes(big_)));
}

std::vector<std::byte> TiffSource::bytes_at(std::uint64_t offset, std::uint64_t size) const {
  if (!holds(offset, size)) throw Error("the TIFF file is truncated: it lacks some of its tags");
  std::vector<std::byte> bytes(size);
  read_(offset, bytes);
  return bytes;
}

std::uint64_t TiffSource::integer_of(std::span<const std::byte> bytes) const {
  const bool lowest_first = is_little_endian != swapped_;
  std::uint64_t integer = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    integer = integer << 8 | std::to_integer<std::uint64_t>(bytes[lowest_first ? bytes.size() - 1 - i : i]);
  return integer;
}

TiffDirectory::TiffDirectory(const TiffSource& source, std::uint64_t offset) : source_(&source), offset_(offset) {
  const std::size_t word = offset_bytes(source.is_big()), start = count_bytes(source.is_big());
  const std::size_t field_bytes = 4 + 2 * word;
  const auto count = source.integer_of(source.bytes_at(offset, start));
  if (count > UINT16_MAX) throw Error("the TIFF file is damaged: a directory claims more tags than there are");

  const auto stored = source.bytes_at(offset + start, count * field_bytes + word);
  for (std::size_t i = 0; i < count; ++i) {
    const auto field = std::span{stored}.subspan(i * field_bytes, field_bytes), value = field.last(word);
    const auto type = static_cast<std::uint16_t>(source.integer_of(field.subspan(2, 2)));
    fields_.emplace(source.integer_of(field.first(2)),
                    TiffField{type, source.integer_of(field.subspan(4, word)), {value.begin(), value.end()}});
  }
  next_ = source.integer_of(std::span{stored}.last(word));
}

void TiffDirectory::check_whole() const {
  for (const auto& [tag, field] : fields_) {
    const auto size = size_of_value(tag);
    if (size > field.value.size() && !source_->holds(source_->integer_of(field.value), size))
      throw Error(fmt::format("the TIFF file is truncated: it lacks the value of tag {}", tag));
  }
}

std::uint64_t TiffDirectory::size_of_value(std::uint16_t tag) const {
  constexpr std::uint64_t most_without_overflow = UINT64_MAX / 8;
  const auto found = fields_.find(tag);
  if (found == fields_.end()) return 0;
  return std::min(found->second.count, most_without_overflow) * bytes_of_type(found->second.type);
}

std::vector<std::byte> TiffDirectory::bytes(std::uint16_t tag, std::uint64_t most) const {
  const auto size = size_of_value(tag);
  if (size == 0) return {};
  auto value = fields_.at(tag).value;
  if (size > value.size()) return source_->bytes_at(source_->integer_of(value), std::min(size, most));
  value.resize(std::min(size, most));
  return value;
}

TiffField TiffDirectory::field(std::uint16_t tag) const {
  if (size_of_value(tag) == 0) return {};
  TiffField field{fields_.at(tag).type, fields_.at(tag).count, bytes(tag)};
  if (source_->is_swapped()) swap_bytes(field.value, is_fraction(field.type) ? 4 : bytes_of_type(field.type));
  return field;
}

std::string TiffDirectory::text(std::uint16_t tag) const {
  const auto value = bytes(tag);
  return std::string{text_of(value).substr(0, text_of(value).find('\0'))};
}

std::vector<std::uint64_t> TiffDirectory::integers(std::uint16_t tag) const {
  const TiffField found = field(tag);
  switch (found.type) {
    case TIFF_BYTE:
    case TIFF_SBYTE:
      return values_of<std::uint8_t, std::uint64_t>(found);
    case TIFF_SHORT:
    case TIFF_SSHORT:
      return values_of<std::uint16_t, std::uint64_t>(found);
    case TIFF_LONG:
    case TIFF_SLONG:
    case TIFF_IFD:
      return values_of<std::uint32_t, std::uint64_t>(found);
    case TIFF_LONG8:
    case TIFF_SLONG8:
    case TIFF_IFD8:
      return values_of<std::uint64_t, std::uint64_t>(found);
    default:
      return {};
  }
}

std::optional<std::uint64_t> TiffDirectory::integer(std::uint16_t tag) const {
  const auto all = integers(tag);
  return all.empty() ? std::nullopt : std::optional{all.front()};
}

std::vector<double> TiffDirectory::numbers(std::uint16_t tag) const {
  const TiffField found = field(tag);
  switch (found.type) {
    case TIFF_RATIONAL:
      return quotients_of(values_of<std::uint32_t, double>(found));
    case TIFF_SRATIONAL:
      return quotients_of(values_of<std::int32_t, double>(found));
    case TIFF_FLOAT:
      return values_of<float, double>(found);
    case TIFF_DOUBLE:
      return values_of<double, double>(found);
    default:
      break;
  }
  const auto whole = integers(tag);
  return {whole.begin(), whole.end()};
}

std::uint64_t TiffAppendix::add(const TiffFields& fields) {
  const std::size_t word = offset_bytes(big_);
  std::vector<std::byte> directory;
  put_integer(directory, fields.size(), count_bytes(big_));
  for (const auto& [tag, field] : fields) {
    put_integer(directory, tag, 2);
    put_integer(directory, field.type, 2);
    put_integer(directory, field.count, word);
    if (field.value.size() > word) {
      put_integer(directory, base_ + bytes_.size(), word);
      std::ranges::copy(field.value, std::back_inserter(bytes_));
      bytes_.resize(bytes_.size() + bytes_.size() % 2);
    } else {
      std::ranges::copy(field.value, std::back_inserter(directory));
      directory.resize(directory.size() + word - field.value.size());
    }
  }
  put_integer(directory, 0, word);
  const std::uint64_t offset = base_ + bytes_.size();
  std::ranges::copy(directory, std::back_inserter(bytes_));
  if (!big_ && base_ + bytes_.size() > UINT32_MAX) throw Error("cannot write TIFF: its tags would lie beyond 4 GB");
  return offset;
}

std::uint64_t TiffAppendix::add_page(const TiffFields& fields) {
  const auto offset = add(fields);
  if (link_) std::ranges::copy(offsets({offset}).value, &bytes_[*link_]);
  link_ = bytes_.size() - offset_bytes(big_);
  return offset;
}

TiffField TiffAppendix::offsets(const std::vector<std::uint64_t>& offsets) const {
  TiffField field{static_cast<std::uint16_t>(big_ ? TIFF_LONG8 : TIFF_LONG), offsets.size()};
  for (const auto offset : offsets) put_integer(field.value, offset, offset_bytes(big_));
  return field;
}

}  // namespace kiln::io
