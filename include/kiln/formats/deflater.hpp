#pragma once

#include <kiln/engine/export.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln::io {

/// Compresses with Deflate (RFC 1951), many times as fast as zlib's quickest level and about as well.
/// It keeps its working memory from call to call. A call takes less than 2 GiB.
class KILN_API Deflater {
public:
  /// An empty last block, which ends a stream of pieces.
  static constexpr std::byte last_block[]{std::byte{0x03}, std::byte{0x00}};

  /// Appends blocks that end at a byte and refer to nothing before them, so that such pieces join into one stream.
  void append_piece(std::span<const std::byte> plain, std::vector<std::byte>& encoded);

  /// Appends a whole stream, with zlib's header and checksum (RFC 1950).
  void append_zlib_stream(std::span<const std::byte> plain, std::vector<std::byte>& encoded);

private:
  enum class Framing : std::uint8_t { piece, zlib };

  void append(std::span<const std::byte> plain, std::vector<std::byte>& encoded, Framing framing);

  std::vector<std::uint8_t> workspace_, output_;
};

}  // namespace kiln::io
