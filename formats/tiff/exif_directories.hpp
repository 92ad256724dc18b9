#pragma once

#include "formats/tiff/directory.hpp"

#include <memory>

// A TIFF file keeps EXIF among its own directories. An EXIF block is itself a small TIFF file, so the directories are
// copied from one to the other.

namespace kiln::io {

/// An EXIF block with the camera's, the author's and the place's tags of a page. Null if there are none.
/// Throws Error if the file ends within them.
std::shared_ptr<const std::vector<std::byte>> exif_of_tiff(const TiffDirectory& page, const Warn& warn);

/// The same from directories that do not point to each other. `exif` and `gps` may be null.
std::shared_ptr<const std::vector<std::byte>> exif_of_directories(const TiffDirectory& main, const TiffDirectory* exif,
                                                                  const TiffDirectory* gps);

/// Adds the directories of an EXIF block to the appendix, and returns the fields that a page needs to have them.
TiffFields add_exif(TiffAppendix& appendix, std::span<const std::byte> exif, const Warn& warn);

}  // namespace kiln::io
