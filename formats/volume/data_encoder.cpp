#include "formats/volume/data_encoder.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

namespace kiln::io {
namespace {

class RawEncoder final : public DataEncoder {
public:
  explicit RawEncoder(std::shared_ptr<ByteSink> file) : file_(std::move(file)) {}

  void append(std::span<const std::byte> bytes) override { file_->append(bytes); }

private:
  std::shared_ptr<ByteSink> file_;
};

/// Pieces that are deflated apart, each up to a byte boundary, join into the one member that every reader takes.
class GzipEncoder final : public DataEncoder {
public:
  explicit GzipEncoder(std::shared_ptr<ByteSink> file) : file_(std::move(file)) {
    // Deflated, with no name or time, on an unknown system (RFC 1952).
    constexpr std::array<std::uint8_t, 10> header{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff};
    file_->append(std::as_bytes(std::span{header}));
  }

  void append(std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      if (waiting_ == pieces_.size()) flush();
      Piece& piece = pieces_[waiting_];
      const auto part = bytes.first(std::min(bytes.size(), piece_size - piece.plain.size()));
      const auto* first = reinterpret_cast<const std::uint8_t*>(part.data());
      piece.plain.insert(piece.plain.end(), first, first + part.size());
      checksum_ = crc32_gzip_refl(checksum_, first, part.size());
      length_ += part.size();
      bytes = bytes.subspan(part.size());
      if (piece.plain.size() == piece_size) ++waiting_;
    }
  }

  void finish() override {
    if (waiting_ < pieces_.size() && !pieces_[waiting_].plain.empty()) ++waiting_;
    flush();
    std::vector<std::uint8_t> trailer{0x03, 0x00};  // An empty last block.
    for (const std::uint32_t word : {checksum_, length_}) {
      for (int shift = 0; shift < 32; shift += 8) trailer.push_back(static_cast<std::uint8_t>(word >> shift));
    }
    file_->append(std::as_bytes(std::span{trailer}));
  }

private:
  static constexpr std::size_t piece_size = std::size_t{1} << 18;

  struct Piece {
    std::vector<std::uint8_t> plain, packed, workspace;
    std::size_t packed_size = 0;
  };

  static void deflate(Piece& piece) {
    piece.packed.resize(piece.plain.size() + piece.plain.size() / 64 + 1024);
    piece.workspace.resize(ISAL_DEF_LVL1_DEFAULT);
    isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.level_buf = piece.workspace.data();
    stream.level_buf_size = piece.workspace.size();
    stream.flush = FULL_FLUSH;
    stream.end_of_stream = 0;
    stream.next_in = piece.plain.data();
    stream.avail_in = piece.plain.size();
    stream.next_out = piece.packed.data();
    stream.avail_out = piece.packed.size();
    if (isal_deflate_stateless(&stream) != COMP_OK) throw std::logic_error("deflate outgrew its worst case");
    piece.packed_size = stream.total_out;
  }

  void flush() {
    parallel_for(waiting_, [&](std::size_t index) { deflate(pieces_[index]); });
    for (Piece& piece : std::span{pieces_}.first(waiting_)) {
      file_->append(std::as_bytes(std::span{piece.packed}.first(piece.packed_size)));
      piece.plain.clear();
    }
    waiting_ = 0;
  }

  std::shared_ptr<ByteSink> file_;
  std::array<Piece, 16> pieces_;
  std::size_t waiting_ = 0;
  /// gzip records the length modulo 2^32.
  std::uint32_t checksum_ = 0, length_ = 0;
};

}  // namespace

std::unique_ptr<DataEncoder> create_encoder(std::shared_ptr<ByteSink> sink, bool gzip) {
  if (gzip) return std::make_unique<GzipEncoder>(std::move(sink));
  return std::make_unique<RawEncoder>(std::move(sink));
}

}  // namespace kiln::io
