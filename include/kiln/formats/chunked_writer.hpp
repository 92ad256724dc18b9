#pragma once

#include <kiln/engine/stream.hpp>
#include <kiln/formats/chunk_queue.hpp>

namespace kiln::io {

/// How many bytes make a chunk worth a thread's while, and let it compress nearly as well as the whole file would.
inline constexpr std::size_t usual_chunk_bytes = std::size_t{1} << 18;

/// The width and height of a file's strips or tiles.
struct ChunkSize {
  std::int64_t width = 0, height = 0;
};

/// Strips of a little over the usual bytes, whose height is a multiple of `rows` unless one strip holds a whole slice.
KILN_API ChunkSize strips_of(const ImageInfo& image, std::int64_t rows = 1);

/// Cuts an image into strips or tiles, and sends them through a ChunkQueue with their pixels packed in `plain`.
///
/// They come from left to right, and then downward, and are cut short at the edges of a slice. They depend on the image
/// alone, so a file is the same for any bands and any number of threads.
class KILN_API ChunkedWriter final : public Writer {
public:
  /// The steps are those of a ChunkQueue, and the same care is needed for what they use.
  ChunkedWriter(const std::vector<ImageInfo>& levels, ChunkSize size, ChunkQueue::Step encode, ChunkQueue::Step store);

  void write(std::size_t level, const ConstPixels& band) override;
  void finish() override { queue_.finish(); }

private:
  struct Level {
    Region bounds;
    /// The row of chunks that is being filled, from left to right.
    std::vector<Chunk> unfilled{};
  };

  void add_row(std::size_t level, const ConstPixels& band, std::int64_t y, std::int64_t z);

  ChunkSize size_;
  std::vector<Level> levels_;
  ChunkQueue queue_;
};

}  // namespace kiln::io
