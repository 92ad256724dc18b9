#pragma once

#include "formats/texture/texture.hpp"

#include <functional>

namespace kiln::io {

/// Reads a level of compressed blocks as if it were rows of their samples. It decodes a strip of rows at a time, on all
/// threads, and keeps the last strip.
class BlockReader {
public:
  /// Fills a span with the stored bytes at an offset from the start of the level, or throws Error.
  using ReadStored = std::function<void(std::uint64_t offset, std::span<std::byte> bytes)>;

  BlockReader(const TextureShape& shape, std::size_t level, std::uint64_t slice_stride, ReadStored read_stored);

  /// The offset counts as though the rows and slices of samples were packed. As long as it only grows, so do those of
  /// the stored bytes.
  void read(std::uint64_t offset, std::span<std::byte> samples);

private:
  void decode_strip_at(std::uint64_t offset);

  Texel texel_;
  Region bounds_;
  std::uint64_t slice_stride_, stored_row_bytes_;
  ReadStored read_stored_;
  std::vector<std::byte> stored_, strip_;
  std::uint64_t strip_offset_ = 0;
};

}  // namespace kiln::io
