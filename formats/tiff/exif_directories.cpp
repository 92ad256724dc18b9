#include "formats/tiff/exif_directories.hpp"

#include <tiff.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>

#include <algorithm>
#include <bit>

namespace kiln::io {
namespace {

constexpr std::uint16_t descriptive_tags[]{TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                                           TIFFTAG_COPYRIGHT};
constexpr std::uint16_t directory_tags[]{TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD};
constexpr std::size_t exif_header_bytes = 8;
constexpr auto damaged_exif = "its EXIF is damaged, and is left out";

/// The directory that a tag points to. Some programs copy such a tag without its directory, so there is none if it
/// points to something that does not start like one.
std::optional<TiffDirectory> directory_below(const TiffDirectory& parent, std::uint16_t tag) {
  constexpr std::uint64_t most_fields = 512;
  const TiffSource& source = parent.source();
  const std::uint64_t offset = parent.integer(tag).value_or(0), count_size = source.is_big() ? 8 : 2;
  if (offset == 0 || !source.holds(offset, count_size + 4)) return std::nullopt;
  const auto count = source.integer_of(source.bytes_at(offset, count_size));
  const auto first_type = source.integer_of(source.bytes_at(offset + count_size + 2, 2));
  if (count > most_fields || (count > 0 && (first_type < TIFF_BYTE || first_type > TIFF_IFD8))) return std::nullopt;
  return TiffDirectory{source, offset};
}

/// The fields that `wanted` takes, with their values. Those of a great size or of a type that EXIF lacks are left out.
TiffFields exif_fields(const TiffDirectory& directory, const std::function<bool(std::uint16_t tag)>& wanted) {
  std::uint64_t room = 1 << 20;
  TiffFields fields;
  for (const auto& [tag, stored] : directory.stored_fields()) {
    const auto size = directory.size_of_value(tag);
    if (size == 0 || size > room || stored.type > TIFF_DOUBLE || !wanted(tag)) continue;
    room -= size;
    fields[tag] = directory.field(tag);
  }
  return fields;
}

/// Adds a directory to the appendix with the one that hangs below it, and returns the field that points to it.
TiffField copy_directory(TiffAppendix& appendix, const TiffDirectory& directory, bool with_interoperability) {
  directory.check_whole();
  // These two hold offsets, which would lead nowhere.
  TiffFields fields =
      exif_fields(directory, [](auto tag) { return tag != EXIFTAG_MAKERNOTE && tag != TIFFTAG_INTEROPERABILITYIFD; });
  if (const auto below = with_interoperability ? directory_below(directory, TIFFTAG_INTEROPERABILITYIFD) : std::nullopt)
    fields[TIFFTAG_INTEROPERABILITYIFD] = copy_directory(appendix, *below, false);
  return appendix.offsets({appendix.add(fields)});
}

TiffFields descriptive_fields(const TiffDirectory& page) {
  return exif_fields(page, [](auto tag) { return std::ranges::count(descriptive_tags, tag) > 0; });
}

/// Adds a page's EXIF and GPS directories to the appendix, and returns the fields that another page needs to have them.
TiffFields copy_exif(TiffAppendix& appendix, const TiffDirectory& page, const Warn& warn) {
  TiffFields main = descriptive_fields(page);
  for (const auto tag : directory_tags) {
    if (const auto below = directory_below(page, tag)) {
      main[tag] = copy_directory(appendix, *below, tag == TIFFTAG_EXIFIFD);
    } else if (page.integer(tag) > 0U) {
      warn(damaged_exif);
    }
  }
  return main;
}

/// The EXIF block whose main directory has these fields, which point into `contents`. Null if there are none.
std::shared_ptr<const std::vector<std::byte>> exif_block(TiffAppendix& contents, const TiffFields& main) {
  using namespace std::string_view_literals;
  if (main.empty()) return nullptr;
  std::string exif{std::endian::native == std::endian::little ? "II*\0"sv : "MM\0*"sv};
  exif += text_of(contents.offsets({contents.add(main)}).value);
  exif += text_of(contents.bytes());
  return shared_bytes(bytes_of(exif));
}

}  // namespace

std::shared_ptr<const std::vector<std::byte>> exif_of_tiff(const TiffDirectory& page, const Warn& warn) {
  TiffAppendix contents{exif_header_bytes, false};
  return exif_block(contents, copy_exif(contents, page, warn));
}

std::shared_ptr<const std::vector<std::byte>> exif_of_directories(const TiffDirectory& main, const TiffDirectory* exif,
                                                                  const TiffDirectory* gps) {
  TiffAppendix contents{exif_header_bytes, false};
  TiffFields fields = descriptive_fields(main);
  if (exif != nullptr) fields[TIFFTAG_EXIFIFD] = copy_directory(contents, *exif, true);
  if (gps != nullptr) fields[TIFFTAG_GPSIFD] = copy_directory(contents, *gps, false);
  return exif_block(contents, fields);
}

TiffFields add_exif(TiffAppendix& appendix, std::span<const std::byte> exif, const Warn& warn) try {
  const TiffSource source{exif};
  const TiffDirectory main{source, source.first_directory()};
  TiffFields fields = copy_exif(appendix, main, warn);
  fields.merge(exif_fields(main, [](auto tag) { return tag == TIFFTAG_IMAGEDESCRIPTION; }));
  return fields;
} catch (const Error&) {
  warn(damaged_exif);
  return {};
}

}  // namespace kiln::io
