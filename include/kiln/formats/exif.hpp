#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/image_info.hpp>

#include <span>

namespace kiln::io {

/// What precedes the TIFF header of EXIF in a JPEG file.
inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// A copy of an EXIF block or XMP packet as Metadata holds it.
inline auto shared_bytes(std::span<const std::byte> bytes) {
  return std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
}

/// The Orientation tag, or 1 when there is none.
KILN_API int exif_orientation(std::span<const std::byte> exif);

/// Gives an image the resolution or the pixels' shape that its EXIF states, unless it has one already.
KILN_API void take_exif_resolution(Metadata& metadata);

/// Gives an image the EXIF in a chunk or a box, and its resolution as above. Encoders disagree on what comes before the
/// TIFF header there, so that is searched for. A block without one is ignored.
KILN_API void take_exif(std::span<const std::byte> block, Metadata& metadata);

/// The RGB space that EXIF declares, which counts only where the file has no better word. Null for sRGB or none.
KILN_API std::shared_ptr<const ColourSpace> exif_colour_space(std::span<const std::byte> exif);

/// Makes an image's EXIF, XMP and IPTC fit to be saved with its pixels: upright, with their present size, resolution
/// and colour space, and without the thumbnails, previews, depth maps and gain maps that would show the picture as it
/// was.
KILN_API void update_exif_and_xmp(ImageInfo& image, const Warn& warn);

}  // namespace kiln::io
