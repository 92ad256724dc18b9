#include "graph/plan/stream.hpp"

#include "engine/hash.hpp"

#include <kiln/engine/error.hpp>

namespace kiln {

Stream::Stream(std::function<std::unique_ptr<Reader>()> open)
    : open_(std::move(open)),
      unused_(open_()),
      info_(unused_->info()),
      contents_(unused_->contents()),
      other_files_(unused_->other_files()),
      other_stamps_(other_files_.begin(), other_files_.end()),
      seekable_(unused_->seekable()) {
  for (const auto& file : other_files_) version_ = hashed(version_, file_version(file));
}

std::unique_ptr<Reader> Stream::open() {
  if (unused_) return std::move(unused_);
  std::unique_ptr<Reader> reader = open_();
  if (reader->info().bounds != info_.bounds || reader->info().format != info_.format) {
    throw Error("the file changed while it was being read");
  }
  return reader;
}

}  // namespace kiln
