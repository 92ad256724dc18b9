#pragma once

#include "formats/deflater.hpp"

#include <kiln/engine/format.hpp>
#include <kiln/formats/chunk_queue.hpp>

// These steps of a ChunkQueue make an IDAT chunk of a strip, and note the Adler-32 checksum of its filtered rows.
// No strip depends on another.

namespace kiln::io {

/// For samples of 8 or 16 bits. The rows have the Sub filter, which stores each byte less that of the pixel before.
class PngStripEncoder {
public:
  explicit PngStripEncoder(Format format) : format_(std::move(format)) {}

  void operator()(Chunk& strip);

private:
  void filter(const Chunk& strip);

  Format format_;
  std::vector<std::uint8_t> filtered_;
  Deflater deflater_;
};

/// For indices, or for black and white, which come as a byte each and are packed into `bits`. Filters do not help them.
/// Such a file is meant to be small, so it gets zlib's thorough compression and not the Deflater's quick one.
ChunkQueue::Step packed_png_strip_encoder(int bits);

}  // namespace kiln::io
