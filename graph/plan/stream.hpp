#pragma once

#include "graph/plan/file_version.hpp"

#include <kiln/engine/stream.hpp>

#include <functional>
#include <memory>

namespace kiln {

/// A file, or anything else that is read band by band.
class Stream {
public:
  explicit Stream(std::function<std::unique_ptr<Reader>()> open);

  const ImageInfo& info() const { return info_; }
  const FileContents& contents() const { return contents_; }
  /// Those that the reader names as its other files.
  const std::vector<std::filesystem::path>& other_files() const { return other_files_; }
  /// What those were like when it was first opened.
  const std::vector<FileStamp>& other_stamps() const { return other_stamps_; }
  bool seekable() const { return seekable_; }
  /// Changes when any of the reader's other files does.
  std::uint64_t version() const { return version_; }
  /// A reader at the start of the image.
  std::unique_ptr<Reader> open();
  /// Lets go of the file until then.
  void close() { unused_.reset(); }

private:
  std::function<std::unique_ptr<Reader>()> open_;
  /// The one that gave the description, until a pass takes it.
  std::unique_ptr<Reader> unused_;
  ImageInfo info_;
  FileContents contents_;
  std::vector<std::filesystem::path> other_files_;
  std::vector<FileStamp> other_stamps_;
  bool seekable_;
  std::uint64_t version_ = 0;
};

}  // namespace kiln
