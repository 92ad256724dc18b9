#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

namespace kiln::io {

/// What `save` is about to write.
struct PlannedFile {
  const FileFormat& format;
  const std::filesystem::path& target;
  const std::vector<ImageInfo>& levels;
  /// Those of the whole image, of which the levels hold less if only a region was asked for.
  Region whole_bounds;
};

/// The input of the render that an output would replace, if there is one. Throws Error if that would lose pixels which
/// were not read, or metadata which is to be kept and cannot be.
const InputFile* replaced_input(const std::vector<InputFile>& inputs, const PlannedFile& output, const Params& save);

/// Leaves in an image the EXIF, XMP, IPTC, text and place on a map that are to be written. By default those are none,
/// since they may be private, but a file that is saved over keeps its own.
void choose_metadata(ImageInfo& image, const Params& save, const InputFile* replaced, const Warn& warn);

/// Whether that keeps any.
bool keeps_metadata(const Params& save, const InputFile* replaced);

}  // namespace kiln::io
