#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>
#include <utility>

namespace kiln {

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

  /// Closes it early, and returns whether that succeeded.
  bool close() { return ::close(std::exchange(number_, -1)) == 0; }

private:
  int number_;
};

}  // namespace kiln
