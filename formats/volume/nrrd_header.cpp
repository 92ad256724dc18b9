#include "formats/volume/nrrd_header.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

/// Every field of the format. One that is misspelt would otherwise be passed over, and the file misread.
constexpr std::string_view nrrd_fields =
    "dimension,type,block size,encoding,endian,content,min,max,old min,old max,data file,line skip,byte skip,number,"
    "sample units,sizes,spacings,thicknesses,axis mins,axis maxs,centers,centerings,labels,units,kinds,space,"
    "space dimension,space units,space origin,space directions,measurement frame";

bool is_nrrd_field(const std::string& word) {
  return std::ranges::any_of(words_of(nrrd_fields, ","), [&](auto field) { return nrrd_word(field) == word; });
}

/// As "LIST" or "LIST 2", but not the name "LIST of scans.raw".
bool announces_list(std::string_view value) {
  const auto words = words_of(value);
  return value == "LIST" || (words.size() == 2 && words[0] == "LIST" && read_whole_number(words[1]));
}

}  // namespace

std::string nrrd_word(std::string_view text) {
  std::string word = canonical_name(text);
  std::erase(word, '-');
  return word;
}

bool has_nrrd_magic(std::span<const std::byte> start) {
  const std::string_view text = text_of(start);
  return text.starts_with("NRRD0") || text.starts_with("\xef\xbb\xbfNRRD0");
}

bool is_nrrd_key(std::string_view key) {
  const std::size_t colon = key.find(':');
  const bool starts_field = colon != std::string_view::npos && is_nrrd_field(nrrd_word(key.substr(0, colon)));
  return !starts_field && !trimmed(key).empty() && !trimmed(key).starts_with('#') &&
         key.find(":=") == std::string_view::npos;
}

NrrdHeader::NrrdHeader(ByteSource& source) {
  std::vector<std::byte> start(std::min<std::uint64_t>(source.size(), longest));
  source.read(0, start);
  if (!has_nrrd_magic(start)) throw Error("the file does not start with a line such as NRRD0004");

  // An empty line ends the header, except in a file that holds nothing else.
  const bool detached = canonical_name(source.path().extension().string()) == ".nhdr";
  const std::string_view text = text_of(start);
  for (int number = 1; size_ < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', size_), text.size() - 1) + 1;
    const std::string_view line = trimmed(text.substr(size_, end - size_));
    size_ = end;
    if (line.empty() && !detached) return;
    if (line.find('\r') != std::string_view::npos) throw Error("the header's lines must end in LF or CR LF, not in CR");
    if (number > 1 && !line.empty()) add_line(line, number);
  }
  if (size_ < source.size()) throw Error(fmt::format("the header is longer than {} MB", longest >> 20));
}

void NrrdHeader::add_line(std::string_view line, int number) {
  if (listing_) {
    listed_files_.emplace_back(line);
    return;
  }
  if (line.starts_with('#')) {
    comments_ += fmt::format("{}\n", line);
    return;
  }
  const std::size_t colon = line.find(':'), assignment = line.find(":=");
  const std::string field = nrrd_word(line.substr(0, colon));
  const bool known = colon != assignment && is_nrrd_field(field);
  if (!known && assignment != std::string_view::npos) {
    pairs_.emplace_back(line.substr(0, assignment), line.substr(assignment + 2));
    return;
  }
  if (!known) {
    throw Error(fmt::format("line {} of the header, {}, is not a field of NRRD{}", number, in_quotes(line),
                            did_you_mean(line.substr(0, colon), words_of(nrrd_fields, ","))));
  }
  const std::string_view value = trimmed(line.substr(colon + 1));
  if (fields_.emplace(field, value).first->second != value) {
    throw Error(fmt::format("line {} of the header gives {} a second value", number, line.substr(0, colon)));
  }
  listing_ = field == "datafile" && announces_list(value);
}

const std::string& NrrdHeader::text(std::string_view field) const {
  const auto found = fields_.find(nrrd_word(field));
  if (found == fields_.end()) throw Error(fmt::format("the header lacks the field '{}'", field));
  return found->second;
}

std::int64_t NrrdHeader::integer(std::string_view field, std::int64_t least) const {
  const auto number = read_whole_number(text(field));
  if (!number || *number < least) refuse(field, fmt::format("a whole number from {} up", least));
  return *number;
}

std::vector<std::string_view> NrrdHeader::entries(std::string_view field) const {
  constexpr std::string_view separators = " \t,";
  const std::string_view value = has(field) ? text(field) : std::string_view{};
  std::vector<std::string_view> entries;
  for (auto at = value.find_first_not_of(separators); at < value.size(); at = value.find_first_not_of(separators, at)) {
    const bool enclosed = value[at] == '(' || value[at] == '"';
    const std::string_view closers = value[at] == '(' ? ")" : value[at] == '"' ? "\"" : " \t";
    if (enclosed) ++at;
    const std::size_t end = std::min(value.find_first_of(closers, at), value.size());
    entries.push_back(value.substr(at, end - at));
    if (entries.back().ends_with(',')) entries.back().remove_suffix(1);
    at = end + 1;
  }
  return entries;
}

std::vector<std::string_view> NrrdHeader::per_axis(std::string_view field) const {
  const auto axes = static_cast<std::size_t>(integer("dimension", 1));
  if (axes > 16) refuse("dimension", "at most 16");
  auto values = has(field) ? entries(field) : std::vector<std::string_view>(axes);
  if (values.size() != axes) refuse(field, fmt::format("an entry for each of the {} axes", axes));
  return values;
}

void NrrdHeader::refuse(std::string_view field, std::string_view expected) const {
  throw Error(fmt::format("the header's '{}' is {}, but should be {}", field, in_quotes(text(field)), expected));
}

}  // namespace kiln::io
