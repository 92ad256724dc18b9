#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

// Loading a large library slows every start of the program, so the code that needs one is kept in a module. The kiln
// library still declares the file format or the op, with all its parameters. The module registers another of the same
// name, which needs nothing but its functions: `open` and `create`, or `expand`. The library's own functions call
// those.

namespace kiln {

struct Module {
  /// As in its file's name: "exr" is libkiln-exr.so.N, beside libkiln.so.N.
  std::string_view name;
  /// The Debian package that it is built with, for the message that it is missing.
  std::string_view package;
};

/// Thrown when a format or an op needs a module that this build lacks, or whose library is not installed.
class KILN_API MissingModule : public Error {
public:
  MissingModule(const std::string& message, std::string_view needed) : Error(message), package(needed) {}

  /// The Debian package that the module is built with.
  std::string_view package;
};

/// The format or the op of this name that a module registers. The first call loads the module, and it stays for the
/// life of the process. Any thread may call them. They throw MissingModule, whose message names the package.
KILN_API const FileFormat& format_in(const Module& module, std::string_view name);
KILN_API const OpDefinition& op_in(const Module& module, std::string_view name);

}  // namespace kiln
