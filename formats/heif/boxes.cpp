#include "formats/heif/boxes.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io::heif {

Error damaged(std::string_view cause) { return Error{std::string{"the file is damaged: "}.append(cause)}; }

std::string_view Fields::bytes(std::uint64_t count) {
  if (count > rest_.size()) throw damaged("a box is too short for what it should hold");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint64_t Fields::number(std::uint64_t size) {
  std::uint64_t value = 0;
  for (const char byte : bytes(size)) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

std::string_view Fields::text() {
  const std::string_view taken = rest_.substr(0, rest_.find('\0'));
  rest_.remove_prefix(std::min(taken.size() + 1, rest_.size()));
  return taken;
}

BoxHeader header_of(std::string_view bytes, std::uint64_t room) {
  constexpr std::uint64_t to_the_end = 0, in_64_bits = 1;
  Fields fields{bytes};
  const std::uint64_t size = fields.number(4);
  const std::string_view type = fields.bytes(4);
  if (size == in_64_bits) return {type, fields.number(8), BoxHeader::longest};
  return {type, size == to_the_end ? room : size, BoxHeader::shortest};
}

std::vector<Box> boxes_in(std::string_view bytes) {
  std::vector<Box> boxes;
  for (Fields fields{bytes}; fields.rest().size() >= BoxHeader::shortest;) {
    const BoxHeader header = header_of(fields.rest(), fields.rest().size());
    Fields whole{fields.bytes(header.size)};
    whole.bytes(header.header_size);
    boxes.push_back({header.type, whole.rest()});
  }
  return boxes;
}

std::string big_endian(std::uint64_t number, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(number >> 8 * size);
  return bytes;
}

std::string box(std::string_view type, std::string_view contents) {
  return big_endian(BoxHeader::shortest + contents.size(), 4).append(type).append(contents);
}

bool has_brand(std::string_view start, std::string_view brands) {
  if (start.size() < BoxHeader::longest) return false;
  const BoxHeader header = header_of(start, start.size());
  if (header.type != "ftyp") return false;
  const auto wanted = words_of(brands);
  const std::string_view file_type = start.substr(0, header.size);
  for (std::size_t at = header.header_size; at < file_type.size(); at += 4) {
    if (std::ranges::count(wanted, file_type.substr(at, 4)) > 0) return true;
  }
  return false;
}

}  // namespace kiln::io::heif
