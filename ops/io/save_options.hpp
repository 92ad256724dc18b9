#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Throws an Error that names the option, if `save` has `lossless` or `keep-metadata` and the kind of file cannot keep
/// that promise. Metadata that is kept only in part gets a warning.
void check_save_options(const FileFormat& file, const Params& save, const ImageInfo& image, const Format& stored,
                        const Warn& warn);

}  // namespace kiln::io
