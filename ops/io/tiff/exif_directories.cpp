#include "ops/io/tiff/exif_directories.hpp"

#include "ops/io/exif.hpp"

#include <tiff.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

namespace kiln::io {
namespace {

using Block = std::vector<std::byte>;

struct Field {
  std::uint16_t type = 0;
  std::uint32_t count = 0;
  /// In the machine's byte order. Up to four bytes lie in the directory itself.
  Block value;
};
using Fields = std::map<std::uint16_t, Field>;

constexpr std::uint16_t descriptive_tags[]{TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                                           TIFFTAG_COPYRIGHT};
constexpr std::uint16_t directory_tags[]{TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD};
constexpr std::uint32_t header_bytes = 8, field_bytes = 12, classic_version = 42;
constexpr auto native_mark = std::endian::native == std::endian::little ? "II" : "MM";

template <class Number>
void put(Block& block, Number number) {
  std::ranges::copy(std::as_bytes(std::span{&number, 1}), std::back_inserter(block));
}

/// The directories of a file or a block. Throws Error on an offset that leads outside it.
class Directories {
public:
  using Read = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;

  explicit Directories(Read read) : read_(std::move(read)), swapped_(text_of(bytes_at(0, 2)) != native_mark) {
    if (number_at<std::uint16_t>(2) != classic_version) throw Error("not a classic TIFF header");
  }

  std::uint32_t first() const { return number_at<std::uint32_t>(4); }
  std::uint32_t after(std::uint32_t directory) const { return number_at<std::uint32_t>(end_of(directory)); }

  /// As they are stored, with offsets in place of long values.
  Fields stored_fields(std::uint32_t directory) const {
    Fields fields;
    for (std::uint64_t at = directory + 2ULL, end = end_of(directory); at < end; at += field_bytes) {
      fields[number_at<std::uint16_t>(at)] = {number_at<std::uint16_t>(at + 2), number_at<std::uint32_t>(at + 4),
                                              bytes_at(at + 8, 4)};
    }
    return fields;
  }

  /// The fields that `wanted` takes, with their values. Those of an unknown type or a great size are left out.
  Fields fields(std::uint32_t directory, const std::function<bool(std::uint16_t tag)>& wanted) const {
    constexpr std::array<std::uint64_t, 14> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    std::uint64_t room = 1 << 20;
    Fields found;
    for (auto& [tag, field] : stored_fields(directory)) {
      const std::uint64_t each = field.type < sizes.size() ? sizes[field.type] : 0, size = each * field.count;
      if (size == 0 || size > room || !wanted(tag)) continue;
      room -= size;
      if (size > 4) field.value = bytes_at(number_of<std::uint32_t>(field.value), size);
      if (swapped_) swap_bytes(field.value, field.type == TIFF_RATIONAL || field.type == TIFF_SRATIONAL ? 4 : each);
      found[tag] = std::move(field);
    }
    return found;
  }

  template <class Number>
  Number number_of(Block bytes) const {
    if (swapped_) swap_bytes(bytes, sizeof(Number));
    Number number{};
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }

private:
  Block bytes_at(std::uint64_t offset, std::size_t size) const {
    Block bytes(size);
    read_(offset, bytes);
    return bytes;
  }

  template <class Number>
  Number number_at(std::uint64_t offset) const {
    return number_of<Number>(bytes_at(offset, sizeof(Number)));
  }

  std::uint64_t end_of(std::uint64_t directory) const {
    return directory + 2 + field_bytes * number_at<std::uint16_t>(directory);
  }

  Read read_;
  bool swapped_;
};

Directories directories_of(const File& file) {
  return Directories{[&file](std::uint64_t offset, std::span<std::byte> bytes) { file.read(offset, bytes); }};
}

/// Appends a directory and its long values to a block that will lie at `base`, and returns the directory's offset.
std::uint32_t put_directory(Block& block, std::uint32_t base, const Fields& fields, std::uint32_t next = 0) {
  Block directory;
  put(directory, static_cast<std::uint16_t>(fields.size()));
  for (const auto& [tag, field] : fields) {
    put(directory, tag);
    put(directory, field.type);
    put(directory, field.count);
    if (field.value.size() > 4) put(directory, static_cast<std::uint32_t>(base + block.size()));
    std::ranges::copy(field.value, std::back_inserter(field.value.size() > 4 ? block : directory));
    block.resize(block.size() + block.size() % 2);
  }
  put(directory, next);
  const auto offset = static_cast<std::uint32_t>(base + block.size());
  block.insert(block.end(), directory.begin(), directory.end());
  return offset;
}

/// Appends the source's EXIF and GPS directories, and returns the fields that a first page needs to have them.
Fields put_exif(Block& block, std::uint32_t base, const Directories& source) {
  Fields main = source.fields(source.first(), [](auto tag) { return std::ranges::count(descriptive_tags, tag) > 0; });
  const Fields stored = source.stored_fields(source.first());
  for (const auto tag : directory_tags) {
    if (!stored.contains(tag)) continue;
    // These two hold offsets, which would lead nowhere.
    const auto movable = [](auto inner) { return inner != EXIFTAG_MAKERNOTE && inner != TIFFTAG_INTEROPERABILITYIFD; };
    const Fields fields = source.fields(source.number_of<std::uint32_t>(stored.at(tag).value), movable);
    main[tag] = {TIFF_LONG, 1};
    put(main[tag].value, put_directory(block, base, fields));
  }
  return main;
}

}  // namespace

std::shared_ptr<const std::vector<std::byte>> exif_of_tiff(const File& tiff) try {
  Block contents, exif;
  const Fields main = put_exif(contents, header_bytes, directories_of(tiff));
  if (main.empty()) return nullptr;
  std::ranges::copy(bytes_of(native_mark), std::back_inserter(exif));
  put<std::uint16_t>(exif, classic_version);
  put(exif, put_directory(contents, header_bytes, main));
  exif.insert(exif.end(), contents.begin(), contents.end());
  return shared_bytes(exif);
} catch (const Error&) {
  return nullptr;  // the pixels are still worth reading
}

bool add_exif_to_tiff(File& tiff, std::span<const std::byte> exif) {
  const std::uint64_t base = tiff.size() + tiff.size() % 2;
  Block added, first;
  try {
    const Directories source{[exif](std::uint64_t offset, std::span<std::byte> bytes) {
      if (offset + bytes.size() > exif.size()) throw Error("the EXIF block is cut short");
      std::ranges::copy(exif.subspan(offset, bytes.size()), bytes.begin());
    }};
    const Directories target = directories_of(tiff);
    Fields page = target.stored_fields(target.first());
    page.merge(put_exif(added, base, source));
    put(first, put_directory(added, base, page, target.after(target.first())));
  } catch (const Error&) {
    return false;
  }
  if (base + added.size() > UINT32_MAX) return false;
  tiff.write(base, added);
  tiff.write(4, first);
  return true;
}

}  // namespace kiln::io
