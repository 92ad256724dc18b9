#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// A format whose files are also files of a more general one, as many kinds of file are TIFF inside. The first bytes
/// do not tell the two apart, so it looks at the rest of each file that the general format has recognised.
struct Subformat {
  /// The names of two registered formats.
  std::string_view name, general;
  /// `has_extension` is whether the file's name ends in one of the subformat's extensions.
  bool (*recognises)(ByteSource& file, bool has_extension);
};

/// A constant of this type registers a subformat.
struct RegisterSubformat {
  explicit RegisterSubformat(const Subformat& subformat) noexcept;
};

/// The format that a file has, by its content or else by its extension.
FileFormat format_for_loading(ByteSource& source);

/// The format that a file's extension asks for.
FileFormat format_for_saving(const std::filesystem::path& file);

/// The extension that `save` is to act on in place of its file's, as ".jpg"; empty when there is none.
std::string named_extension(const Params& save);

}  // namespace kiln::io
