#pragma once

#include <kiln/support/byte_source.hpp>

#include <memory>
#include <vector>

namespace kiln::io {

/// Inflates the start of a Deflate stream on all threads, for as long as it is made of pieces that refer to nothing
/// before them. Such pieces come from kiln, and from the full flush of zlib.
///
/// Each ends with an empty stored block, which is found by its bytes. A piece counts only if it inflates on its own,
/// right up to there. The rest of the stream, from the first piece that does not, is left to be inflated in order.
class FlushedPieces {
public:
  /// The stream begins at this offset of a seekable source, which must outlive this.
  FlushedPieces(ByteSource& packed, std::uint64_t start) : packed_(packed), offset_(start) {}

  /// Returns how many bytes were filled, which is fewer than asked only when there are no more pieces.
  std::size_t read(std::span<std::byte> bytes);

  // After the last piece, these say where the rest begins, and what came before it.
  std::uint64_t offset() const { return offset_; }
  std::uint64_t length() const { return length_; }
  std::uint32_t crc() const { return crc_; }
  /// As many of the last bytes as Deflate can refer to.
  std::span<std::uint8_t> history() { return history_; }

private:
  struct Piece {
    std::span<const std::byte> packed;
    std::unique_ptr<std::uint8_t[]> buffer;
    /// What it holds, in the buffer. Empty if it cannot be inflated on its own.
    std::span<const std::uint8_t> plain;
    std::uint32_t crc = 0;
  };

  void inflate_batch();
  /// Cuts the next bytes of the stream into at most this many pieces, and returns how many there are.
  std::size_t find_pieces(std::size_t most);
  static void inflate(Piece& piece);
  void accept(const Piece& piece);

  ByteSource& packed_;
  std::uint64_t offset_, length_ = 0;
  std::uint32_t crc_ = 0;
  std::vector<std::uint8_t> history_;

  std::vector<std::byte> window_;
  /// The first `accepted_` of the batch are good, and those from `next_` on are not yet wholly read.
  std::vector<Piece> batch_;
  std::size_t accepted_ = 0, next_ = 0;
  bool has_ended_ = false;
};

}  // namespace kiln::io
