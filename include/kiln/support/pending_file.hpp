#pragma once

#include <kiln/engine/export.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>

// Each failure here throws Error with the cause, but without the file's name.

namespace kiln {

class FileDescriptor;

/// Throws Error if a file has this name and may not be replaced, as when it is read-only.
KILN_API void require_replaceable(const std::filesystem::path& target);

/// Waits until the names in a folder are on the disk, where its file system can tell.
KILN_API void sync_folder(const std::filesystem::path& folder);

/// An output file that is written in private, on its target's file system, and is removed again unless it is published.
/// Where the system allows, it has no name until then, so that even a killed program leaves nothing.
class KILN_API PendingFile {
public:
  /// If the target is a symbolic link, the file behind it is the one that will be written.
  explicit PendingFile(const std::filesystem::path& target);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// The folder in which it will get its name.
  std::filesystem::path folder() const { return target_.parent_path(); }

  /// Starts writing the data so far to the disk, which shortens the wait in `seal`.
  void start_write_back() const;

  /// Gives it the owner, permissions and extended attributes of the file that it replaces, and waits until it is on
  /// the disk. Nothing may be written after this.
  void seal();

  /// Seals it if need be, and replaces the target in one step. Where it could not be given the target's owner or
  /// attributes, its bytes are copied into the target instead.
  void publish();

private:
  enum class State : std::uint8_t { unsealed, to_be_renamed, to_be_copied };

  void take_hidden_name();
  void copy_into_target();

  std::filesystem::path target_, path_;
  /// Keeps the file alive while it has no name. Null when it has one.
  std::unique_ptr<FileDescriptor> unnamed_;
  State state_ = State::unsealed;
};

}  // namespace kiln
