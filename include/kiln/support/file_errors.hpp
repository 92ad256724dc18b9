#pragma once

#include <kiln/engine/error.hpp>

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace kiln {

/// The error for a system call that failed, as "cannot open the file: Permission denied".
inline Error system_failure(std::string_view action, int code = errno) {
  return Error{"cannot " + std::string{action} + ": " + std::generic_category().message(code)};
}

/// Runs `work`, and puts the file's name before the message of any Error that it throws.
template <class Work>
decltype(auto) naming(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(file.string() + ": " + error.what());
  }
}

/// The same for warnings.
inline Warn warn_naming(const std::filesystem::path& file, const Warn& warn) {
  return [name = file.string(), warn](const std::string& message) {
    if (warn) warn(name + ": " + message);
  };
}

}  // namespace kiln
