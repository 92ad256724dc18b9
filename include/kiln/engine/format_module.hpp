#pragma once

#include <kiln/engine/file_format.hpp>

// Loading a large library slows every start of the program, so the code that needs one is kept in a module. The kiln
// library still registers the format, and its `open` and `create` call those of `load_format_module`. The module
// registers a format with just the same name, `open` and `create`.

namespace kiln {

struct FormatModule {
  /// The name of its format, as "OpenEXR".
  std::string_view format;
  /// As in `kiln_add_format_module`: "exr" is the file libkiln-exr.so.N beside libkiln.so.N.
  std::string_view name;
  /// The Debian package that it is built with, for the message that it is missing.
  std::string_view package;
};

/// The format that a module registers. The first call loads the module, and it stays for the life of the process.
/// Throws an Error that names the package if the module or its library is missing. Any thread may call it.
KILN_API const FileFormat& load_format_module(const FormatModule& module);

}  // namespace kiln
