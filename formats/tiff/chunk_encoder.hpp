#pragma once

#include "formats/tiff/handle.hpp"

#include <kiln/engine/file_format.hpp>
#include <kiln/formats/chunked_writer.hpp>

namespace kiln::io {

/// How the pages of a file are cut: into tiles if there are several levels, and else into strips.
class TiffChunking {
public:
  explicit TiffChunking(const SaveRequest& request);

  bool is_tiled() const { return is_tiled_; }
  ChunkSize size() const { return size_; }

  /// Sets the size of a page, and that of its strips or tiles.
  void set_tags(TiffHandle& tiff, const Region& page) const;

  /// The number of a strip or tile within its page.
  std::uint32_t number_of(const Region& chunk, const Region& page) const;

private:
  bool is_tiled_;
  ChunkSize size_;
};

/// Fills a chunk's `encoded` with the bytes that the file holds for that strip or tile.
///
/// libtiff compresses only on the way into a file, and a file serves one thread. So each encoder has libtiff write a
/// page of its own, into a sink that keeps only the latest bytes. A copy starts without such a page.
class TiffChunkEncoder {
public:
  /// The request must outlive it.
  explicit TiffChunkEncoder(const SaveRequest& request) : request_(&request), chunking_(request) {}

  void operator()(Chunk& chunk);

private:
  struct Page;

  const SaveRequest* request_;
  TiffChunking chunking_;
  std::shared_ptr<Page> page_;
};

/// Sets the tags that libtiff's codec would have set on a page, had it compressed the page's chunks itself.
void set_codec_tags(TiffHandle& tiff, const ImageInfo& image, const Params& save);

}  // namespace kiln::io
