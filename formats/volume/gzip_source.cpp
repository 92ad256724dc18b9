#include "formats/volume/gzip_source.hpp"

#include "formats/volume/flushed_pieces.hpp"
#include "formats/volume/sequential_source.hpp"

#include <isa-l/igzip_lib.h>
#include <kiln/engine/error.hpp>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <optional>

namespace kiln::io {
namespace {

class GzipSource final : public SequentialSource {
public:
  explicit GzipSource(std::shared_ptr<ByteSource> packed) : packed_(std::move(packed)) {
    isal_inflate_init(&state_);
    if (!start_member()) throw Error("the data should be compressed with gzip, but is not");
    start_pieces();
  }

  std::uint64_t size() const override { return packed_->size() * best_deflate_ratio; }

private:
  void refill() {
    consumed_ -= state_.avail_in;
    state_.avail_in = packed_->read_some(consumed_, buffer_);
    state_.next_in = reinterpret_cast<std::uint8_t*>(buffer_.data());
    consumed_ += state_.avail_in;
  }

  bool start_member() {
    // ISA-L loses its place in a gzip header that comes in two pieces.
    if (state_.avail_in < buffer_size / 4) refill();
    if (!is_gzip({reinterpret_cast<const std::byte*>(state_.next_in), state_.avail_in})) return false;
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    return true;
  }

  /// The header is read by a copy, so that `state_` can start from it if there are no pieces.
  void start_pieces() {
    const auto past_header = std::make_unique<inflate_state>(state_);
    isal_gzip_header header{};
    isal_gzip_header_init(&header);
    if (isal_read_gzip_header(past_header.get(), &header) == ISAL_DECOMP_OK)
      pieces_.emplace(*packed_, consumed_ - past_header->avail_in);
  }

  /// Makes `state_` as it would be had it inflated those pieces itself.
  void go_on_after(FlushedPieces& pieces) {
    isal_inflate_reset(&state_);
    isal_inflate_set_dict(&state_, pieces.history().data(), pieces.history().size());
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    state_.crc = pieces.crc();
    state_.total_out = static_cast<std::uint32_t>(pieces.length());
    state_.avail_in = 0;
    consumed_ = pieces.offset();
  }

  std::size_t read_next(std::span<std::byte> bytes) override {
    std::size_t done = pieces_ ? pieces_->read(bytes) : 0;
    if (pieces_ && done < bytes.size()) {
      if (pieces_->length() > 0) go_on_after(*pieces_);
      pieces_.reset();
    }
    while (done < bytes.size() && (state_.block_state != ISAL_BLOCK_FINISH || start_member())) {
      if (state_.avail_in == 0) refill();
      const bool starved = state_.avail_in == 0;
      const std::size_t room = std::min(bytes.size() - done, largest_step);
      state_.next_out = reinterpret_cast<std::uint8_t*>(&bytes[done]);
      state_.avail_out = room;
      if (isal_inflate(&state_) != ISAL_DECOMP_OK) throw Error("the compressed data is damaged");
      done += room - state_.avail_out;
      if (starved && state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
        throw Error("the compressed data is cut short");
      }
    }
    return done;
  }

  std::shared_ptr<ByteSource> packed_;
  std::vector<std::byte> buffer_{buffer_size};
  inflate_state state_{};
  std::uint64_t consumed_ = 0;
  /// They come before whatever `state_` inflates.
  std::optional<FlushedPieces> pieces_;
};

}  // namespace

std::shared_ptr<ByteSource> open_gzip(std::shared_ptr<ByteSource> packed) {
  return std::make_shared<GzipSource>(std::move(packed));
}

bool is_gzip(std::span<const std::byte> start) { return text_of(start).starts_with("\x1f\x8b"); }

std::vector<std::byte> peek_gzip(std::span<const std::byte> start, std::size_t count) {
  std::vector<std::byte> packed(start.begin(), start.end()), bytes(count);
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP;
  state->next_in = reinterpret_cast<std::uint8_t*>(packed.data());
  state->avail_in = packed.size();
  state->next_out = reinterpret_cast<std::uint8_t*>(bytes.data());
  state->avail_out = count;
  isal_inflate(state.get());  // Damage is for whoever reads the stream to report.
  bytes.resize(count - state->avail_out);
  return bytes;
}

}  // namespace kiln::io
