#include "formats/raw/metadata.hpp"

#include "formats/raw/container.hpp"
#include "formats/tiff/exif_directories.hpp"
#include "formats/tiff/metadata.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>

#include <array>
#include <string_view>
#include <utility>

namespace kiln::io {
namespace {

/// The first directory of a TIFF file, which may be a part of another file.
struct FirstDirectory {
  explicit FirstDirectory(std::shared_ptr<ByteSource> bytes)
      : file(std::move(bytes)), source(*file), directory(source, source.first_directory()) {}
  FirstDirectory(const FirstDirectory&) = delete;
  FirstDirectory& operator=(const FirstDirectory&) = delete;

  std::shared_ptr<ByteSource> file;
  TiffSource source;
  TiffDirectory directory;
};

/// `tiff` may be null.
void take_from_tiff(const std::shared_ptr<ByteSource>& tiff, Metadata& metadata, const Warn& warn) {
  if (!tiff) return;
  const FirstDirectory first{tiff};
  metadata.exif = exif_of_tiff(first.directory, warn);
  metadata.resolution = tiff_geometry(first.directory).resolution;
  read_tiff_notes(first.directory, metadata);
}

/// The EXIF block of a camera's JPEG, which is in its first segment. Null if there is none.
std::shared_ptr<ByteSource> exif_in_jpeg(const std::shared_ptr<ByteSource>& jpeg) {
  // Before the signature come the start of the image, and the segment's marker and length.
  std::array<std::byte, 6 + exif_signature.size()> start{};
  jpeg->read(0, start);
  return text_of(start).ends_with(exif_signature) ? part_of(jpeg, start.size()) : nullptr;
}

/// Panasonic keeps only a few EXIF tags in the file's own directories, and all of them in the preview.
std::shared_ptr<ByteSource> exif_in_rw2(const std::shared_ptr<ByteSource>& file) {
  constexpr std::uint16_t preview_tag = 0x2e;
  constexpr std::uint64_t most_exif_bytes = 1 << 17;
  auto preview = FirstDirectory{file}.directory.bytes(preview_tag, most_exif_bytes);
  return preview.empty() ? file : exif_in_jpeg(memory_source(std::move(preview)));
}

/// A box of Canon's own holds the main, the EXIF and the GPS directory, each as a TIFF file.
void take_from_cr3(const std::shared_ptr<ByteSource>& file, Metadata& metadata) {
  constexpr std::uint64_t uuid_bytes = 16;
  const auto movie = iso_box_in(file, "moov");
  const auto canon = movie ? iso_box_in(movie, "uuid") : nullptr;
  const auto directory_in = [&](std::string_view type) {
    const auto box = canon ? iso_box_in(part_of(canon, uuid_bytes), type) : nullptr;
    return box ? std::make_unique<FirstDirectory>(box) : nullptr;
  };
  const auto main = directory_in("CMT1"), exif = directory_in("CMT2"), gps = directory_in("CMT4");
  if (!main) return;
  metadata.exif =
      exif_of_directories(main->directory, exif ? &exif->directory : nullptr, gps ? &gps->directory : nullptr);
  metadata.resolution = tiff_geometry(main->directory).resolution;
}

}  // namespace

void read_raw_metadata(const std::shared_ptr<ByteSource>& file, Metadata& metadata, const Warn& warn) try {
  using namespace std::string_view_literals;
  const auto container = raw_container_of(*file);
  if (container == RawContainer::tiff || container == RawContainer::orf) take_from_tiff(file, metadata, warn);
  if (container == RawContainer::rw2) take_from_tiff(exif_in_rw2(file), metadata, warn);
  if (container == RawContainer::raf) take_from_tiff(exif_in_jpeg(raf_preview(file)), metadata, warn);
  if (container == RawContainer::mrw) take_from_tiff(mrw_block(file, "\0TTW"sv), metadata, warn);
  if (container == RawContainer::cr3) take_from_cr3(file, metadata);
} catch (const Error&) {
  warn("some of its metadata is damaged, and is left out");
}

}  // namespace kiln::io
