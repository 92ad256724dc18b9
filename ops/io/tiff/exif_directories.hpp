#pragma once

#include "ops/io/file.hpp"

#include <memory>
#include <vector>

// A TIFF file keeps EXIF among its own directories, where libtiff reaches it only tag by tag and type by type. An EXIF
// block is itself a small TIFF file, so the directories are copied from one to the other. BigTIFF is left alone.

namespace kiln::io {

/// An EXIF block with the camera's, the author's and the place's tags of the first page. Null if there are none.
std::shared_ptr<const std::vector<std::byte>> exif_of_tiff(const File& tiff);

/// Adds those tags to the first page of a finished file in the machine's byte order. False if it cannot take them.
bool add_exif_to_tiff(File& tiff, std::span<const std::byte> exif);

}  // namespace kiln::io
