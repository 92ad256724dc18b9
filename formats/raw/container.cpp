#include "formats/raw/container.hpp"

#include "formats/heif/boxes.hpp"
#include "formats/tiff/directory.hpp"

#include <tiff.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

namespace kiln::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  RawContainer container;
  std::size_t offset;
  std::string_view bytes;
};

constexpr Signature signatures[]{
    {RawContainer::cr3, 4, "ftypcrx "}, {RawContainer::crw, 6, "HEAPCCDR"}, {RawContainer::mrw, 0, "\0MRM"sv},
    {RawContainer::orf, 0, "IIRO"},     {RawContainer::orf, 0, "IIRS"},     {RawContainer::orf, 0, "MMOR"},
    {RawContainer::raf, 0, "FUJIFILM"}, {RawContainer::rw2, 0, "IIU\0"sv},  {RawContainer::tiff, 0, "II*\0"sv},
    {RawContainer::tiff, 0, "MM\0*"sv}, {RawContainer::x3f, 0, "FOVb"},
};

/// No signature ends later.
constexpr std::size_t signature_bytes = 16;

/// The values of PhotometricInterpretation for a colour filter array, and for DNG's samples without one.
constexpr std::uint64_t sensor_photometrics[]{32803, 34892};

/// The values of Compression that Sony, Epson, Samsung, Nikon, Kodak and Pentax use for a sensor's data.
constexpr std::uint64_t sensor_compressions[]{32767, 32769, 32770, 32772, 34713, 65000, 65535};

/// DNG's value of Compression for lossy JPEG.
constexpr std::uint64_t lossy_jpeg_compression = 34892;

/// Where the header of a RAF file has the offset of a part, which its length follows.
constexpr std::uint64_t raf_preview_field = 84, raf_sensor_field = 100;

Error truncated_raw() { return Error{"the raw file is truncated: it is shorter than its header says"}; }

/// Fewer bytes if the file ends first.
std::string text_at(ByteSource& file, std::uint64_t offset, std::size_t size) {
  std::string text(size, '\0');
  text.resize(file.read_some(offset, std::as_writable_bytes(std::span{text})));
  return text;
}

std::uint64_t big_endian_at(ByteSource& file, std::uint64_t offset, std::size_t size) {
  const std::string bytes = text_at(file, offset, size);
  if (bytes.size() < size) throw truncated_raw();
  return heif::Fields{bytes}.number(size);
}

std::shared_ptr<ByteSource> whole_part(const std::shared_ptr<ByteSource>& file, std::uint64_t start,
                                       std::uint64_t length) {
  if (start > file->size() || length > file->size() - start) throw truncated_raw();
  return part_of(file, start, length);
}

std::shared_ptr<ByteSource> raf_part(const std::shared_ptr<ByteSource>& file, std::uint64_t field) {
  return whole_part(file, big_endian_at(*file, field, 4), big_endian_at(*file, field + 4, 4));
}

bool describes_sensor_data(const TiffDirectory& directory) {
  return std::ranges::count(sensor_photometrics, directory.integer(TIFFTAG_PHOTOMETRIC)) > 0 ||
         std::ranges::count(sensor_compressions, directory.integer(TIFFTAG_COMPRESSION)) > 0;
}

/// The directories with a sensor's data, among the first few that hang below the first directory or follow it.
std::vector<TiffDirectory> sensor_directories(const TiffSource& source) {
  constexpr std::size_t most_directories = 16;
  std::vector<TiffDirectory> found;
  std::vector<std::uint64_t> offsets{source.first_directory()};
  for (std::size_t i = 0; i < std::min(offsets.size(), most_directories); ++i) {
    const TiffDirectory directory{source, offsets[i]};
    std::ranges::copy(directory.integers(TIFFTAG_SUBIFD), std::back_inserter(offsets));
    if (directory.next() != 0) offsets.push_back(directory.next());
    if (describes_sensor_data(directory)) found.push_back(directory);
  }
  return found;
}

/// Canon's CR2 and Phase One's IIQ have a second signature after TIFF's.
bool has_second_signature(ByteSource& file) {
  constexpr std::size_t tiff_header_bytes = 8;
  const std::string second = text_at(file, tiff_header_bytes, signature_bytes - tiff_header_bytes);
  return second.starts_with("CR\2\0"sv) || second.starts_with("MMMMRaw") ||
         (second.starts_with("IIII") && second.ends_with("waR"));
}

void check_dng_chunks(ByteSource& file, const TiffDirectory& directory) {
  const bool is_tiled = directory.has(TIFFTAG_TILEOFFSETS);
  const auto offsets = directory.integers(is_tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS);
  const auto sizes = directory.integers(is_tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS);
  const auto compression = directory.integer(TIFFTAG_COMPRESSION).value_or(COMPRESSION_NONE);
  const bool is_jpeg = compression == COMPRESSION_JPEG || compression == lossy_jpeg_compression;
  for (std::size_t i = 0; i < std::min(offsets.size(), sizes.size()); ++i) {
    if (!directory.source().holds(offsets[i], sizes[i])) throw truncated_raw();
    if (is_jpeg && text_at(file, offsets[i], 2) != "\xff\xd8") {
      throw Error("the raw file is damaged: a part of its picture is not the JPEG data that it should be");
    }
  }
}

/// Only in DNG can the sizes of strips and tiles be trusted.
void check_tiff_is_whole(ByteSource& file) {
  const TiffSource source{file};
  if (!TiffDirectory{source, source.first_directory()}.has(TIFFTAG_DNGVERSION)) return;
  for (const TiffDirectory& directory : sensor_directories(source)) check_dng_chunks(file, directory);
}

}  // namespace

std::optional<RawContainer> raw_container_of(std::span<const std::byte> start) {
  for (const Signature& signature : signatures) {
    const auto rest = text_of(start).substr(std::min(signature.offset, start.size()));
    if (rest.starts_with(signature.bytes)) return signature.container;
  }
  return std::nullopt;
}

std::optional<RawContainer> raw_container_of(ByteSource& file) {
  return raw_container_of(bytes_of(text_at(file, 0, signature_bytes)));
}

bool is_raw_tiff(ByteSource& file, bool has_raw_extension) {
  bool starts_with_preview = false;
  try {
    const TiffSource source{file};
    const TiffDirectory first{source, source.first_directory()};
    if (!first.has(TIFFTAG_MAKE) && !first.has(TIFFTAG_DNGVERSION)) return false;
    starts_with_preview = (first.integer(TIFFTAG_SUBFILETYPE).value_or(0) & FILETYPE_REDUCEDIMAGE) != 0;
    // A few old cameras mark their data in no way but by the file's name.
    return has_raw_extension || has_second_signature(file) || !sensor_directories(source).empty();
  } catch (const Error&) {
    // A camera's preview must not pass for the photo when the rest of the file is lost.
    return starts_with_preview || has_raw_extension;
  }
}

void check_raw_is_whole(const std::shared_ptr<ByteSource>& file) {
  const auto container = raw_container_of(*file);
  if (container == RawContainer::tiff) check_tiff_is_whole(*file);
  if (container == RawContainer::raf) raf_part(file, raf_sensor_field);
  if (container == RawContainer::cr3 && !iso_box_in(file, "mdat")) throw truncated_raw();
}

std::shared_ptr<ByteSource> iso_box_in(const std::shared_ptr<ByteSource>& boxes, std::string_view type) {
  for (std::uint64_t start = 0; start < boxes->size();) {
    const std::string first_bytes = text_at(*boxes, start, heif::BoxHeader::longest);
    if (first_bytes.size() < heif::BoxHeader::shortest) throw truncated_raw();
    const heif::BoxHeader box = heif::header_of(first_bytes, boxes->size() - start);
    if (box.size < box.header_size) throw heif::damaged("a box is smaller than its own header");
    auto contents = whole_part(boxes, start + box.header_size, box.size - box.header_size);
    if (box.type == type) return contents;
    start += box.size;
  }
  return nullptr;
}

std::shared_ptr<ByteSource> raf_preview(const std::shared_ptr<ByteSource>& file) {
  return raf_part(file, raf_preview_field);
}

std::shared_ptr<ByteSource> mrw_block(const std::shared_ptr<ByteSource>& file, std::string_view name) {
  // A block starts with its name and the size of its contents. The first one contains all the others.
  constexpr std::uint64_t header = 8;
  const std::uint64_t end = header + big_endian_at(*file, 4, 4);
  for (std::uint64_t start = header; start < end;) {
    const std::uint64_t size = big_endian_at(*file, start + 4, 4);
    if (text_at(*file, start, 4) == name) return whole_part(file, start + header, size);
    start += header + size;
  }
  return nullptr;
}

}  // namespace kiln::io
