#pragma once

#include "formats/tiff/description.hpp"

#include <filesystem>

namespace kiln::io {

/// Of the first image, or of the one that the chosen directory belongs to.
StackDescription parse_ome(std::string_view text, const DescribedPages& pages, const Warn& warn);

/// Whether a file of this name is to be OME-TIFF.
bool is_ome_name(const std::filesystem::path& file);

std::string ome_description(const ImageInfo& image, const Warn& warn);

}  // namespace kiln::io
