#pragma once

#include <kiln/support/byte_source.hpp>

#include <span>
#include <string_view>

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

std::span<const Subformat> all_subformats();

}  // namespace kiln::io
