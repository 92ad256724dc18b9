#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::io {

/// The input of the render that saving these levels to `target` would replace, if there is one. Throws Error if that
/// would lose pixels which were not read.
const InputFile* replaced_input(const std::vector<InputFile>& inputs, const std::filesystem::path& target,
                                const std::vector<ImageInfo>& levels);

/// Leaves in an image the EXIF, XMP, IPTC, text and place on a map that are to be written. By default those are none,
/// since they may be private, but a file that is saved over keeps its own.
void choose_metadata(ImageInfo& image, const Params& save, const InputFile* replaced, const Warn& warn);

/// Whether that keeps any.
bool keeps_metadata(const Params& save, const InputFile* replaced);

}  // namespace kiln::io
