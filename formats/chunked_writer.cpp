#include <kiln/formats/chunked_writer.hpp>

#include <algorithm>

namespace kiln::io {

ChunkSize strips_of(const ImageInfo& image, std::int64_t rows) {
  const auto fitting = static_cast<std::int64_t>(usual_chunk_bytes / image.format.pixel_bytes()) / image.bounds.width;
  return {image.bounds.width, std::min(image.bounds.height, (fitting / rows + 1) * rows)};
}

ChunkedWriter::ChunkedWriter(const std::vector<ImageInfo>& levels, ChunkSize size, ChunkQueue::Step encode,
                             ChunkQueue::Step store)
    : size_(size), queue_(std::move(encode), std::move(store)) {
  for (const ImageInfo& level : levels) levels_.push_back({level.bounds});
}

void ChunkedWriter::write(std::size_t level, const ConstPixels& band) {
  for (auto z = band.region.z; z < band.region.back(); ++z) {
    for (auto y = band.region.y; y < band.region.bottom(); ++y) add_row(level, band, y, z);
  }
}

void ChunkedWriter::add_row(std::size_t level, const ConstPixels& band, std::int64_t y, std::int64_t z) {
  auto& [bounds, unfilled] = levels_[level];
  const std::size_t pixel_bytes = band.format.pixel_bytes();
  if (unfilled.empty()) {
    for (auto x = bounds.x; x < bounds.right(); x += size_.width) {
      Chunk& chunk = unfilled.emplace_back(queue_.empty_chunk());
      chunk.level = level;
      chunk.region = intersection(bounds, {x, y, z, size_.width, size_.height, 1});
      chunk.plain.reserve(chunk.region.pixels() * pixel_bytes);
    }
  }
  for (Chunk& chunk : unfilled) {
    const std::byte* first = band.at(chunk.region.x, y, z);
    chunk.plain.insert(chunk.plain.end(), first, first + chunk.region.width * pixel_bytes);
  }
  if (y + 1 < unfilled.front().region.bottom()) return;
  for (Chunk& chunk : unfilled) queue_.push(std::move(chunk));
  unfilled.clear();
}

}  // namespace kiln::io
