#include "formats/tiff/unkept.hpp"

#include "formats/tiff/description.hpp"

#include <fmt/format.h>
#include <tiff.h>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

constexpr std::uint16_t first_private_tag = 32768, imagej_metadata_tag = 50839;

/// The private tags that kiln writes again, or whose content it has acted on: sample depths, copyright, IPTC and
/// Photoshop's resources around it, EXIF and GPS, the profile, GeoTIFF's and GDAL's.
constexpr std::uint16_t known_private_tags[]{32995, 32996, 32997, 32998, 33432, 33550, 33723, 33922, 34264, 34377,
                                             34665, 34675, 34735, 34736, 34737, 34853, 37724, 42112, 42113, 50844};

/// Whether OME's XML says more than the size, the spacing and the description of an image.
bool describes_acquisition(std::string_view xml) {
  return std::ranges::any_of(words_of("Name= AcquisitionDate Instrument Annotation Wavelength DeltaT PositionX ROI"),
                             [&](std::string_view word) { return xml.find(word) != std::string_view::npos; });
}

}  // namespace

std::string unkept_tiff_metadata(const TiffDirectory& page, bool is_data) {
  const std::string description = page.text(TIFFTAG_IMAGEDESCRIPTION);
  if (dialect_of(description) == StackDialect::ome && describes_acquisition(description)) {
    return "what its OME description says of names, times and instruments";
  }
  if (page.has(imagej_metadata_tag)) return "ImageJ's labels, notes and overlays";
  if (is_data && page.has(TIFFTAG_COLORMAP)) return "its palette";
  for (const auto& field : page.stored_fields()) {
    const std::uint16_t tag = field.first;
    if (tag >= first_private_tag && std::ranges::count(known_private_tags, tag) == 0)
      return fmt::format("its private tag {}", tag);
  }
  return {};
}

bool has_own_notes(const TiffDirectory& page, const TiffDirectory& first) {
  constexpr std::uint16_t note_tags[]{TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_PAGENAME,
                                      TIFFTAG_ARTIST,       TIFFTAG_COPYRIGHT,        TIFFTAG_XMLPACKET};
  return std::ranges::any_of(note_tags,
                             [&](std::uint16_t tag) { return page.has(tag) && page.bytes(tag) != first.bytes(tag); });
}

}  // namespace kiln::io
