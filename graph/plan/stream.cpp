#include "graph/plan/stream.hpp"

#include "engine/hash.hpp"

#include <kiln/engine/error.hpp>

#include <algorithm>

namespace kiln {
namespace {

std::optional<Extent> checked_tile_size(const Reader& reader) {
  std::optional<Extent> size = reader.tile_size();
  if (!size) return size;
  if (std::ranges::min(*size) < 1) throw Error("its reader has tiles with a side of less than 1 pixel");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    size->at(axis) = std::clamp<std::int64_t>(extent_of(reader.info().bounds).at(axis), 1, size->at(axis));
  }
  return size;
}

}  // namespace

Stream::Stream(std::function<std::unique_ptr<Reader>()> open)
    : open_(std::move(open)),
      unused_(open_()),
      info_(unused_->info()),
      contents_(unused_->contents()),
      other_files_(unused_->other_files()),
      other_stamps_(other_files_.begin(), other_files_.end()),
      tile_size_(checked_tile_size(*unused_)),
      seekable_(tile_size_ || unused_->seekable()) {
  for (const auto& file : other_files_) version_ = hashed(version_, file_version(file));
}

std::unique_ptr<Reader> Stream::open() {
  if (const std::scoped_lock lock{mutex_}; unused_) return std::move(unused_);
  std::unique_ptr<Reader> reader = open_();
  const ImageInfo& info = reader->info();
  if (info.bounds != info_.bounds || info.format != info_.format || checked_tile_size(*reader) != tile_size_) {
    throw Error("the file changed while it was being read");
  }
  return reader;
}

}  // namespace kiln
