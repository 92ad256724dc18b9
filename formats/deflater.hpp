#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln::io {

/// Compresses the pieces of one Deflate stream (RFC 1951) apart from each other. It keeps its working memory from call
/// to call.
class Deflater {
public:
  /// An empty last block, which ends a stream of pieces.
  static constexpr std::byte last_block[]{std::byte{0x03}, std::byte{0x00}};

  /// Appends blocks that end at a byte and refer to nothing before them. A piece has from 1 byte to 2 GiB.
  void append_piece(std::span<const std::byte> plain, std::vector<std::byte>& encoded);

private:
  std::vector<std::uint8_t> workspace_, output_;
};

}  // namespace kiln::io
