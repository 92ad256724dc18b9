#pragma once

#include "formats/tiff/directory.hpp"

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// How the directories of a file are to differ from the plain chain that libtiff wrote, level after level.
struct TiffArrangement {
  /// Only the first slice has a directory at full size. The others' pixels follow its own, each this many bytes on.
  std::optional<std::uint64_t> plane_bytes{};
  /// The smaller levels are to hang below their pages as SubIFDs, where readers of stacks do not count them as slices.
  bool nests_levels = false;
  /// To be added to the first page, as is the image's EXIF.
  TiffFields first_page{};
};

/// Appends new directories to the finished file, if it needs any, and makes them its chain.
void rearrange_tiff(const SaveRequest& request, const TiffArrangement& arrangement);

}  // namespace kiln::io
