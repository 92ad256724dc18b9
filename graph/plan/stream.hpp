#pragma once

#include "engine/tiles/axes.hpp"
#include "graph/plan/file_version.hpp"

#include <kiln/engine/stream.hpp>

#include <functional>
#include <memory>
#include <mutex>

namespace kiln {

/// A source that is read piece by piece, such as a file. It holds what the header says, and opens a Reader for each
/// pass.
class Stream {
public:
  explicit Stream(std::function<std::unique_ptr<Reader>()> open);

  const ImageInfo& info() const { return info_; }
  const FileContents& contents() const { return contents_; }
  /// The files that the reader uses besides the one that was named, as for a numbered set of slices.
  const std::vector<std::filesystem::path>& other_files() const { return other_files_; }
  /// The status of those files when the stream was first opened.
  const std::vector<FileStamp>& other_stamps() const { return other_stamps_; }
  bool seekable() const { return seekable_; }
  /// See `Reader::tile_size`. No side is longer than the image's. A stream that has one is seekable.
  const std::optional<Extent>& tile_size() const { return tile_size_; }
  /// A hash that changes when any of `other_files` does. It is 0 if there are none.
  std::uint64_t version() const { return version_; }
  /// A reader at the start of the image. It may be called from many threads.
  std::unique_ptr<Reader> open();
  /// Closes the file until the next call of `open`.
  void close() { unused_.reset(); }

private:
  std::function<std::unique_ptr<Reader>()> open_;
  std::mutex mutex_;
  /// The reader that was opened to read the header. The first call of `open` takes it.
  std::unique_ptr<Reader> unused_;
  ImageInfo info_;
  FileContents contents_;
  std::vector<std::filesystem::path> other_files_;
  std::vector<FileStamp> other_stamps_;
  std::optional<Extent> tile_size_;
  bool seekable_;
  std::uint64_t version_ = 0;
};

}  // namespace kiln
