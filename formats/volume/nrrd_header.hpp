#pragma once

#include "formats/volume/voxel_array.hpp"

#include <kiln/support/byte_source.hpp>

#include <map>
#include <optional>
#include <string>

namespace kiln::io {

/// The spelling by which NRRD's words are compared: in lower case, without spaces, hyphens or underscores.
std::string nrrd_word(std::string_view text);

bool has_nrrd_magic(std::span<const std::byte> start);

/// Whether a line that starts with this and ":=" is read as a key and its value, and not as a field or a comment.
bool is_nrrd_key(std::string_view key);

/// The fields of a header, as text. Every function throws an Error that names the field when it is missing or wrong.
class NrrdHeader {
public:
  static constexpr std::size_t longest = std::size_t{4} << 20;

  explicit NrrdHeader(ByteSource& source);

  bool has(std::string_view field) const { return fields_.contains(nrrd_word(field)); }
  const std::string& text(std::string_view field) const;
  std::int64_t integer(std::string_view field, std::int64_t least) const;

  /// The words, quoted strings or bracketed vectors of a field, without their quotes or brackets. A missing field
  /// has none.
  std::vector<std::string_view> entries(std::string_view field) const;
  /// The same for a field with an entry for each axis. Those of a missing field are empty.
  std::vector<std::string_view> per_axis(std::string_view field) const;

  /// The lines that follow "data file: LIST".
  const std::vector<std::string>& listed_files() const { return listed_files_; }

  /// The lines "key:=value", as they are written.
  const std::vector<std::pair<std::string, std::string>>& pairs() const { return pairs_; }
  /// The whole lines that start with "#".
  const std::string& comments() const { return comments_; }

  /// Where attached data begins.
  std::uint64_t size() const { return size_; }

  [[noreturn]] void refuse(std::string_view field, std::string_view expected) const;

private:
  void add_line(std::string_view line, int number);

  std::map<std::string, std::string> fields_;
  std::vector<std::string> listed_files_;
  std::vector<std::pair<std::string, std::string>> pairs_;
  std::string comments_;
  bool listing_ = false;
  std::uint64_t size_ = 0;
};

struct NrrdType {
  /// Separated by commas. The first is the one to write.
  std::string_view names;
  SampleType type;
  Widened widened = Widened::no;
};

inline constexpr NrrdType nrrd_types[]{
    {"unsigned char,uchar,uint8,uint8_t", SampleType::u8},
    {"signed char,int8,int8_t", SampleType::i8},
    {"unsigned short,ushort,unsigned short int,uint16,uint16_t", SampleType::u16},
    {"short,short int,signed short,signed short int,int16,int16_t", SampleType::i16},
    {"unsigned int,uint,uint32,uint32_t", SampleType::u32},
    {"int,signed int,int32,int32_t", SampleType::i32},
    {"float,float32", SampleType::f32},
    {"double,float64", SampleType::f64},
    {"long long,long long int,signed long long,signed long long int,int64,int64_t", SampleType::f64, Widened::from_i64},
    {"unsigned long long,ulonglong,unsigned long long int,uint64,uint64_t", SampleType::f64, Widened::from_u64},
};

/// The key of `Metadata::extra` for what the channels of data are, as their number and kind: "3 covariant-vector".
inline constexpr const char* nrrd_kind_key = "nrrd:kind";

}  // namespace kiln::io
