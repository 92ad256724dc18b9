#include "formats/jpeg/markers.hpp"

#include "formats/iptc.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace kiln::io {
namespace {

/// A kind of marker, and the bytes that its contents start with.
struct JpegMarker {
  int kind;
  std::string_view signature;

  /// The most that one marker holds after the signature.
  constexpr std::size_t room() const { return 65533 - signature.size(); }
};

constexpr JpegMarker exif_marker{JPEG_APP0 + 1, exif_signature};
constexpr JpegMarker xmp_marker{JPEG_APP0 + 1, {"http://ns.adobe.com/xap/1.0/\0", 29}};
constexpr JpegMarker photoshop_marker{JPEG_APP0 + 13, {"Photoshop 3.0\0", 14}};
constexpr JpegMarker comment_marker{JPEG_COM, ""};

/// JFIF's units of density.
constexpr int jfif_no_unit = 0, jfif_inches = 1, jfif_centimetres = 2;

void write_marker(jpeg_compress_struct& jpeg, const JpegMarker& marker, std::string_view contents) {
  const auto bytes = std::string{marker.signature}.append(contents);
  jpeg_write_marker(&jpeg, marker.kind, reinterpret_cast<const JOCTET*>(bytes.data()), bytes.size());
}

/// That of the inks, or of the colour space if it needs one.
std::vector<std::byte> profile_to_embed(const ImageInfo& image) {
  const auto& of_inks = image.metadata.file.model_profile;
  if (image.format.colours == 4 && !of_inks.empty()) return of_inks;
  return needs_profile(image.format) ? profile_of(image.format) : std::vector<std::byte>{};
}

}  // namespace

Metadata jpeg_metadata(const JpegDecoder& jpeg) {
  const auto all = [&](const JpegMarker& marker) { return jpeg.markers(marker.kind, marker.signature); };
  Metadata metadata;
  if (const auto exif = all(exif_marker); !exif.empty()) metadata.exif = shared_bytes(bytes_of(exif.front()));
  if (const auto xmp = all(xmp_marker); !xmp.empty()) metadata.xmp = shared_bytes(bytes_of(xmp.front()));
  std::string resources;
  for (const std::string_view piece : all(photoshop_marker)) resources += piece;
  if (const auto iptc = iptc_in_resources(resources); !iptc.empty()) metadata.iptc = shared_bytes(bytes_of(iptc));
  for (const std::string_view comment : all(comment_marker)) add_note(metadata, comment_keyword, comment);

  const double x = jpeg.X_density, y = jpeg.Y_density, per_inch = jpeg.density_unit == jfif_centimetres ? 2.54 : 1;
  if (x > 0 && y > 0 && jpeg.density_unit != jfif_no_unit) metadata.resolution = {x * per_inch, y * per_inch};
  take_exif_resolution(metadata);
  if (x > 0 && x != y && pixel_aspect_of(metadata) == 1) {
    // Cameras and editors fill EXIF's resolution with a default, which must not hide a shape that JFIF states.
    metadata.resolution.reset();
    set_pixel_aspect(metadata, y / x);
  }
  return metadata;
}

std::vector<std::byte> jpeg_profile(JpegDecoder& jpeg) {
  JOCTET* icc = nullptr;
  unsigned size = 0;
  jpeg_read_icc_profile(&jpeg, &icc, &size);
  const std::unique_ptr<JOCTET, decltype(&std::free)> owner{icc, &std::free};
  const auto bytes = std::as_bytes(std::span{icc, size});
  return {bytes.begin(), bytes.end()};
}

void set_jpeg_density(jpeg_compress_struct& jpeg, const Metadata& metadata) {
  if (!metadata.resolution && metadata.pixel_aspect == 1) return;
  auto densities = densities_of_aspect(metadata.pixel_aspect);
  if (metadata.resolution) {
    std::ranges::transform(*metadata.resolution, densities.begin(), [](double per_inch) {
      return static_cast<std::uint16_t>(std::clamp(std::round(per_inch), 1.0, 65535.0));
    });
  }
  // By itself, libjpeg gives a CMYK file no such header.
  jpeg.write_JFIF_header = TRUE;
  jpeg.density_unit = metadata.resolution ? jfif_inches : jfif_no_unit;
  jpeg.X_density = densities[0];
  jpeg.Y_density = densities[1];
}

void write_jpeg_markers(jpeg_compress_struct& jpeg, const ImageInfo& image, const Warn& warn) {
  const Metadata& metadata = image.metadata;
  const auto write_whole = [&](std::string_view name, const JpegMarker& marker, std::span<const std::byte> contents) {
    if (contents.size() <= marker.room()) return write_marker(jpeg, marker, text_of(contents));
    warn(fmt::format("the {} metadata is too large for JPEG, and is left out", name));
  };
  if (metadata.exif) write_whole("EXIF", exif_marker, *metadata.exif);
  if (metadata.xmp) write_whole("XMP", xmp_marker, *metadata.xmp);
  if (const auto icc = profile_to_embed(image); !icc.empty()) {
    jpeg_write_icc_profile(&jpeg, reinterpret_cast<const JOCTET*>(icc.data()), icc.size());
  }
  if (metadata.iptc) {
    const std::string resource = iptc_as_resource(text_of(*metadata.iptc));
    for (std::size_t at = 0; at < resource.size(); at += photoshop_marker.room()) {
      write_marker(jpeg, photoshop_marker, std::string_view{resource}.substr(at, photoshop_marker.room()));
    }
  }

  // A piece may gain the keyword, to tell it from a mark.
  constexpr std::size_t longest_piece = comment_marker.room() - 2 * comment_keyword.size();
  for (const auto& [keyword, text] : metadata.text) {
    const std::string comment = as_comment(keyword, text);
    for (const std::string_view piece : pieces_of(comment, longest_piece)) {
      write_marker(jpeg, comment_marker, as_comment(comment_keyword, piece));
    }
  }
  const std::string mark = mark_for(image, false);
  if (!mark.empty() && jpeg.in_color_space != JCS_CMYK) write_marker(jpeg, comment_marker, mark);
}

}  // namespace kiln::io
