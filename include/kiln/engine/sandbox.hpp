#pragma once

#include <kiln/engine/export.hpp>

#include <filesystem>

namespace kiln {

/// The folder to which the files of a render are confined, if there is one; see `EngineOptions::sandbox`.
///
/// The engine checks every parameter of the type `path`. An op or a file format checks any name that it comes by
/// otherwise, such as one in a file's header, before it touches the file.
class KILN_API Sandbox {
public:
  /// Lets every name pass.
  Sandbox() = default;
  /// Throws Error unless the folder exists.
  explicit Sandbox(const std::filesystem::path& folder);

  bool confines() const { return !folder_.empty(); }

  /// Throws Error, naming the file, unless it lies in the folder once all symbolic links are followed. It need not
  /// exist.
  void check(const std::filesystem::path& file) const;

private:
  std::filesystem::path folder_;
};

}  // namespace kiln
