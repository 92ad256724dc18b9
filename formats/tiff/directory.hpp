#pragma once

#include <kiln/support/byte_source.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// libtiff decodes and encodes pixels. The tags around them are handled here, because libtiff skips a tag that is cut
// short, invents some that are missing, knows others only in some versions, and cannot choose where a directory lies.

namespace kiln::io {

/// The value of a tag.
struct TiffField {
  std::uint16_t type = 0;
  std::uint64_t count = 0;
  /// In the machine's byte order. A field that is taken as it is stored has the offset of a long value here instead.
  std::vector<std::byte> value{};

  template <class Number>
  static TiffField of(std::uint16_t type, const std::vector<Number>& numbers) {
    const auto bytes = std::as_bytes(std::span{numbers});
    return {type, numbers.size(), {bytes.begin(), bytes.end()}};
  }
  static TiffField of_text(std::string_view text);
};
using TiffFields = std::map<std::uint16_t, TiffField>;

/// A TIFF or BigTIFF file, or an EXIF block, which is a small TIFF file. What it was made from must outlive it.
class TiffSource {
public:
  explicit TiffSource(ByteSource& file);
  explicit TiffSource(std::span<const std::byte> block);

  bool is_big() const { return big_; }
  bool is_swapped() const { return swapped_; }
  std::uint64_t size() const { return size_; }
  std::uint64_t first_directory() const;

  bool holds(std::uint64_t offset, std::uint64_t size) const { return offset <= size_ && size <= size_ - offset; }
  /// Throws Error if the source ends before these bytes do.
  std::vector<std::byte> bytes_at(std::uint64_t offset, std::uint64_t size) const;
  /// The unsigned integer that these stored bytes hold.
  std::uint64_t integer_of(std::span<const std::byte> bytes) const;

private:
  using Read = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;
  TiffSource(Read read, std::uint64_t size);

  Read read_;
  std::uint64_t size_;
  bool swapped_ = false, big_ = false;
};

/// The tags of one image file directory. Values are read when they are asked for, and are empty if the tag is absent.
class TiffDirectory {
public:
  /// Throws Error if the source ends within the directory.
  TiffDirectory(const TiffSource& source, std::uint64_t offset);

  /// Throws Error if the source ends before the value of any tag does.
  void check_whole() const;

  const TiffSource& source() const { return *source_; }
  std::uint64_t offset() const { return offset_; }
  /// The offset of the following directory, or 0.
  std::uint64_t next() const { return next_; }
  /// As they are stored, with offsets in place of long values.
  const TiffFields& stored_fields() const { return fields_; }

  bool has(std::uint16_t tag) const { return fields_.contains(tag); }
  std::uint64_t size_of_value(std::uint16_t tag) const;
  /// The value in the order of the file's bytes, whatever type it claims, up to `most` of them.
  std::vector<std::byte> bytes(std::uint16_t tag, std::uint64_t most = UINT64_MAX) const;
  TiffField field(std::uint16_t tag) const;
  /// Up to the first zero byte.
  std::string text(std::uint16_t tag) const;
  /// For a tag with unsigned integers or offsets.
  std::vector<std::uint64_t> integers(std::uint16_t tag) const;
  std::optional<std::uint64_t> integer(std::uint16_t tag) const;
  /// For a tag with integers, fractions or floats.
  std::vector<double> numbers(std::uint16_t tag) const;

private:
  const TiffSource* source_;
  std::uint64_t offset_, next_ = 0;
  TiffFields fields_;
};

/// Directories and their long values in the machine's byte order, gathered to be written at a known offset of a file.
class TiffAppendix {
public:
  /// `base` must be even.
  TiffAppendix(std::uint64_t base, bool big) : base_(base), big_(big) {}

  /// Adds a directory that no other follows, and returns its offset.
  std::uint64_t add(const TiffFields& fields);
  /// The same for a directory that follows the last one that this function added.
  std::uint64_t add_page(const TiffFields& fields);

  /// A field that holds these offsets.
  TiffField offsets(const std::vector<std::uint64_t>& offsets) const;
  std::span<const std::byte> bytes() const { return bytes_; }

private:
  std::uint64_t base_;
  bool big_;
  std::vector<std::byte> bytes_;
  /// Where in `bytes_` the last page keeps the offset of the next.
  std::optional<std::size_t> link_;
};

}  // namespace kiln::io
