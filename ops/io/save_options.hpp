#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// The parameters of `save`, with those that the others imply. Throws an Error if two contradict each other.
Params with_implied_options(Params save);

/// For an untouched copy: the parameters with those that keep a palette or single bits, as long as the kind of file is
/// the same and the user has asked for nothing else.
Params keeping_stored_form(Params save, const FileFormat& file, const ImageInfo& image);

/// Throws an Error that names the option, if `save` has `lossless` or `keep-metadata` and the kind of file cannot keep
/// that promise. Metadata that is kept only in part gets a warning.
void check_save_options(const FileFormat& file, const Params& save, const ImageInfo& image, const Format& stored,
                        const Warn& warn);

}  // namespace kiln::io
