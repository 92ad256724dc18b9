#include "formats/iptc.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>

namespace kiln::io {
namespace {

/// The signature of every resource, and the number of the one for IPTC.
constexpr std::string_view iptc_resource_start = "8BIM\x04\x04";

/// Takes up to `count` bytes off the front.
std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken;
}

/// Takes a big-endian number off the front.
std::size_t take_number(std::string_view& bytes, std::size_t size) {
  std::size_t number = 0;
  for (const unsigned char byte : take_bytes(bytes, size)) number = number << 8 | byte;
  return number;
}

}  // namespace

// A resource has a signature, a number, a counted name, a size and its contents. Name and contents are each padded
// to an even length.
std::string_view iptc_in_resources(std::string_view resources) {
  while (!resources.empty()) {
    const std::string_view start = take_bytes(resources, iptc_resource_start.size());
    take_bytes(resources, take_number(resources, 1) | 1);
    const std::size_t size = take_number(resources, 4);
    const std::string_view contents = take_bytes(resources, size);
    if (start == iptc_resource_start) return contents;
    take_bytes(resources, size % 2);
  }
  return {};
}

std::string iptc_as_resource(std::string_view records) {
  std::string empty_name_and_size(6, '\0');
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(&empty_name_and_size[2]), records.size());
  return std::string{iptc_resource_start}.append(empty_name_and_size).append(records).append(records.size() % 2, '\0');
}

// A data set has a marker, the number of its record, its own number, a size and its contents.
std::string iptc_without_previews(std::string_view records) {
  constexpr char marker = 0x1c;
  constexpr std::size_t extended_size = 0x8000, application_record = 2, first_object_record = 7, last_object_record = 9;
  constexpr std::size_t preview_sets[]{125, 200, 201, 202};
  std::string kept;
  while (records.starts_with(marker)) {
    std::string_view rest = records.substr(1);
    const std::size_t record = take_number(rest, 1), set = take_number(rest, 1), size = take_number(rest, 2);
    take_bytes(rest, size < extended_size ? size : take_number(rest, size - extended_size));
    const std::string_view whole = take_bytes(records, records.size() - rest.size());
    const bool is_preview = record == application_record && std::ranges::count(preview_sets, set) > 0;
    if (!is_preview && (record < first_object_record || record > last_object_record)) kept += whole;
  }
  return kept;
}

}  // namespace kiln::io
