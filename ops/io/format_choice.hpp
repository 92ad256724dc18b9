#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// The format that a file has, by its content or else by its extension.
FileFormat format_for_loading(ByteSource& source);

/// The format that a file's extension asks for.
FileFormat format_for_saving(const std::filesystem::path& file);

/// The extension that `save` is to act on in place of its file's, as ".jpg"; empty when there is none.
std::string named_extension(const Params& save);

}  // namespace kiln::io
