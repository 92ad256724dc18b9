#include "formats/volume/data_encoder.hpp"

#include "formats/deflater.hpp"

#include <isa-l/crc.h>
#include <zlib.h>
#include <kiln/formats/chunked_writer.hpp>

#include <algorithm>
#include <array>
#include <utility>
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
  explicit GzipEncoder(std::shared_ptr<ByteSink> file)
      : file_(std::move(file)),
        queue_([deflater = Deflater{}](Chunk& piece) mutable { encode(piece, deflater); },
               [this](const Chunk& piece) { store(piece); }) {
    // Deflated, with no name or time, on an unknown system (RFC 1952).
    constexpr std::array<std::uint8_t, 10> header{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff};
    file_->append(std::as_bytes(std::span{header}));
  }

  void append(std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      const auto part = bytes.first(std::min(bytes.size(), usual_chunk_bytes - unfilled_.plain.size()));
      unfilled_.plain.insert(unfilled_.plain.end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
      if (unfilled_.plain.size() < usual_chunk_bytes) return;
      queue_.push(std::move(unfilled_));
      unfilled_ = queue_.empty_chunk();
    }
  }

  void finish() override {
    if (Chunk last = std::exchange(unfilled_, {}); !last.plain.empty()) queue_.push(std::move(last));
    queue_.finish();
    std::vector<std::byte> trailer(std::begin(Deflater::last_block), std::end(Deflater::last_block));
    for (const std::uint32_t word : {checksum_, length_}) {
      for (int shift = 0; shift < 32; shift += 8) trailer.push_back(static_cast<std::byte>(word >> shift));
    }
    file_->append(trailer);
  }

private:
  static void encode(Chunk& piece, Deflater& deflater) {
    piece.checksum = crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(piece.plain.data()), piece.plain.size());
    deflater.append_piece(piece.plain, piece.encoded);
  }

  void store(const Chunk& piece) {
    file_->append(piece.encoded);
    checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.plain.size()));
    length_ += piece.plain.size();
  }

  std::shared_ptr<ByteSink> file_;
  /// gzip records the length modulo 2^32.
  std::uint32_t checksum_ = 0, length_ = 0;
  Chunk unfilled_;
  ChunkQueue queue_;
};

}  // namespace

std::unique_ptr<DataEncoder> create_encoder(std::shared_ptr<ByteSink> sink, bool gzip) {
  if (gzip) return std::make_unique<GzipEncoder>(std::move(sink));
  return std::make_unique<RawEncoder>(std::move(sink));
}

}  // namespace kiln::io
