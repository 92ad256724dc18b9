// The index of a Multi-Picture Object is a TIFF directory in an APP2 marker, as CIPA DC-007 specifies.

#include "formats/jpeg/mpo.hpp"

#include <kiln/formats/bytes.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

struct MpoEntry {
  std::uint64_t type = 0, size = 0;
  /// Counted from the start of the index.
  std::uint64_t offset = 0;
};

std::vector<MpoEntry> entries_of(std::string_view index) {
  constexpr std::uint64_t entries_tag = 0xb002, field_bytes = 12, entry_bytes = 16, type_mask = 0xffffff;
  const auto number = [&](std::uint64_t at, std::size_t size) {
    std::string bytes{index.substr(std::min<std::uint64_t>(at, index.size()), size)};
    if (index.starts_with("II")) std::ranges::reverse(bytes);
    std::uint64_t value = 0;
    for (const unsigned char byte : bytes) value = value << 8 | byte;
    return value;
  };
  std::vector<MpoEntry> entries;
  const std::uint64_t directory = number(4, 4);
  for (std::uint64_t i = 0; i < number(directory, 2) && entries.empty(); ++i) {
    const std::uint64_t field = directory + 2 + i * field_bytes;
    if (number(field, 2) != entries_tag) continue;
    const std::uint64_t start = number(field + 8, 4);
    const auto end = std::min<std::uint64_t>(start + number(field + 4, 4), index.size());
    for (std::uint64_t at = start; at + entry_bytes <= end; at += entry_bytes) {
      entries.push_back({number(at, 4) & type_mask, number(at + 4, 4), number(at + 8, 4)});
    }
  }
  return entries;
}

/// Whether its markers say that it is a gain map or a depth map, in the words of ISO, Adobe or Apple.
bool is_map(const JpegDecoder& jpeg) {
  if (!jpeg.markers(JPEG_APP0 + 2, "urn:iso:std:iso:ts:21496").empty()) return true;
  return std::ranges::any_of(jpeg.markers(JPEG_APP0 + 1, "http://ns.adobe.com/xap/"), [](std::string_view xmp) {
    return std::ranges::any_of(std::array{"/hdr-gain-map/", "/HDRGainMap/", "/pixeldatainfo/"},
                               [&](const char* name) { return xmp.find(name) != std::string_view::npos; });
  });
}

bool is_picture(ByteSource& file, const JpegDecoder& first, const MpoEntry& entry, std::uint64_t start) {
  constexpr std::uint64_t undefined_class = 0, multi_frame_class = 2, primary_class = 3;
  // Editors copy the index into files that lack the other pictures.
  std::array<std::byte, 3> signature{};
  file.read_some(start, signature);
  if (text_of(signature) != "\xff\xd8\xff") return false;

  const std::uint64_t type_class = entry.type >> 16;
  if (type_class != undefined_class) return type_class == multi_frame_class || type_class == primary_class;
  // Phones leave the type of their maps undefined, and some libraries that of their frames.
  try {
    const JpegDecoder jpeg{file, start, start + entry.size};
    const bool is_smaller = jpeg.image_width < first.image_width && jpeg.image_height < first.image_height;
    return !is_smaller && !is_map(jpeg);
  } catch (const Error&) {
    // Damage here must not keep the first picture from being read.
    return false;
  }
}

}  // namespace

std::vector<std::uint64_t> picture_offsets(ByteSource& file, const JpegDecoder& first) {
  constexpr std::string_view signature{"MPF\0", 4};
  std::vector<std::uint64_t> offsets{0};
  const auto indexes = first.markers(JPEG_APP0 + 2, signature);
  if (indexes.empty()) return offsets;

  // libjpeg does not tell where a marker was.
  std::string header(first.position(), '\0');
  file.read_some(0, std::as_writable_bytes(std::span{header}));
  const std::uint64_t origin = header.find(std::string{signature}.append(indexes.front())) + signature.size();
  std::uint64_t end = header.size();
  for (const MpoEntry& entry : entries_of(indexes.front())) {
    const std::uint64_t start = origin + entry.offset;
    if (start < end) continue;
    if (is_picture(file, first, entry, start)) offsets.push_back(start);
    end = start + entry.size;
  }
  return offsets;
}

}  // namespace kiln::io
