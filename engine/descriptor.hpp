#pragma once

#include <unistd.h>
#include <kiln/engine/error.hpp>

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace kiln {

/// The error for a system call that failed, as "cannot open the file: Permission denied".
inline Error system_failure(std::string_view action, int code = errno) {
  return Error{"cannot " + std::string{action} + ": " + std::generic_category().message(code)};
}

/// A path by which this process can open the file again, even if the file is in no folder.
inline std::filesystem::path path_of_descriptor(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

/// Owns what `open` returned, and closes it.
class FileDescriptor {
public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  ~FileDescriptor() {
    if (is_open()) ::close(number_);
  }
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

private:
  int number_;
};

}  // namespace kiln
