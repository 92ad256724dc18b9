#pragma once

#include <kiln/engine/error.hpp>

#include <string>
#include <string_view>

namespace kiln {

/// Thrown when a format or an op needs a module that this build lacks, or whose library is not installed.
class KILN_API MissingModule : public Error {
public:
  MissingModule(const std::string& message, std::string_view needed) : Error(message), package(needed) {}

  /// The Debian package that the module is built with.
  std::string_view package;
};

}  // namespace kiln
