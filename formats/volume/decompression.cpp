#include "formats/volume/decompression.hpp"

#include "formats/volume/sequential_source.hpp"

#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <new>
#include <optional>

namespace kiln::io {
namespace {

/// What one call of a library did.
struct Decoded {
  std::size_t taken, made;
  bool ended, damaged;
};

/// A decoder is made anew for each stream. Its `best_ratio` is the most bytes that one packed byte can stand for.
class Decoder {
public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
};

class Bzip2Decoder : Decoder {
public:
  /// A block of 46 MB takes more than a dozen bytes.
  static constexpr std::uint64_t best_ratio = 4'000'000;

  Bzip2Decoder() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc{};
  }
  ~Bzip2Decoder() { BZ2_bzDecompressEnd(&stream_); }

  Decoded decode(std::span<std::byte> packed, std::span<std::byte> plain) {
    stream_.next_in = reinterpret_cast<char*>(packed.data());
    stream_.avail_in = packed.size();
    stream_.next_out = reinterpret_cast<char*>(plain.data());
    stream_.avail_out = plain.size();
    const int status = BZ2_bzDecompress(&stream_);
    return {packed.size() - stream_.avail_in, plain.size() - stream_.avail_out, status == BZ_STREAM_END, status < 0};
  }

private:
  bz_stream stream_{};
};

class ZlibDecoder : Decoder {
public:
  static constexpr std::uint64_t best_ratio = best_deflate_ratio;

  ZlibDecoder() {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc{};
  }
  ~ZlibDecoder() { inflateEnd(&stream_); }

  Decoded decode(std::span<std::byte> packed, std::span<std::byte> plain) {
    stream_.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream_.avail_in = packed.size();
    stream_.next_out = reinterpret_cast<Bytef*>(plain.data());
    stream_.avail_out = plain.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    return {packed.size() - stream_.avail_in, plain.size() - stream_.avail_out, status == Z_STREAM_END,
            status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR};
  }

private:
  z_stream stream_{};
};

/// The library refuses a stream that asks for a window of over 128 MiB.
class ZstandardDecoder : Decoder {
public:
  /// A block of 128 KiB takes at least four bytes.
  static constexpr std::uint64_t best_ratio = 32768;

  ZstandardDecoder() : stream_(ZSTD_createDStream()) {
    if (stream_ == nullptr) throw std::bad_alloc{};
  }
  ~ZstandardDecoder() { ZSTD_freeDStream(stream_); }

  Decoded decode(std::span<std::byte> packed, std::span<std::byte> plain) {
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    ZSTD_outBuffer output{plain.data(), plain.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &output, &input);
    return {input.pos, output.pos, status == 0, ZSTD_isError(status) != 0};
  }

private:
  ZSTD_DStream* stream_;
};

template <class Library>
class CompressedSource final : public SequentialSource {
public:
  explicit CompressedSource(std::shared_ptr<ByteSource> packed) : packed_(std::move(packed)) {}

  std::uint64_t size() const override {
    return std::min(packed_->size(), UINT64_MAX / Library::best_ratio) * Library::best_ratio;
  }

private:
  std::size_t read_next(std::span<std::byte> bytes) override {
    std::size_t done = 0;
    while (done < bytes.size()) {
      if (waiting_.empty()) {
        waiting_ = std::span{buffer_}.first(packed_->read_some(consumed_, buffer_));
        consumed_ += waiting_.size();
      }
      if (!decoder_ && waiting_.empty()) break;
      if (!decoder_) decoder_.emplace();
      const Decoded step = decoder_->decode(waiting_, bytes.subspan(done, std::min(bytes.size() - done, largest_step)));
      if (step.damaged) throw Error("the compressed data is damaged");
      if (!step.ended && step.taken == 0 && step.made == 0) throw Error("the compressed data is cut short");
      if (step.ended) decoder_.reset();
      waiting_ = waiting_.subspan(step.taken);
      done += step.made;
    }
    return done;
  }

  std::shared_ptr<ByteSource> packed_;
  std::vector<std::byte> buffer_{buffer_size};
  /// The part of the buffer that the decoder has yet to take.
  std::span<std::byte> waiting_;
  std::uint64_t consumed_ = 0;
  /// Empty between streams.
  std::optional<Library> decoder_;
};

}  // namespace

std::shared_ptr<ByteSource> open_compressed(Codec codec, std::shared_ptr<ByteSource> packed) {
  if (codec == Codec::bzip2) return std::make_shared<CompressedSource<Bzip2Decoder>>(std::move(packed));
  if (codec == Codec::zlib) return std::make_shared<CompressedSource<ZlibDecoder>>(std::move(packed));
  return std::make_shared<CompressedSource<ZstandardDecoder>>(std::move(packed));
}

}  // namespace kiln::io
