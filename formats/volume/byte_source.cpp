#include "formats/volume/byte_source.hpp"

#include "formats/file.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cassert>

namespace kiln::io {
namespace {

class RawSource final : public ByteSource {
public:
  RawSource(const std::filesystem::path& file, std::uint64_t start, std::uint64_t length)
      : file_(file), start_(start), length_(length) {}

  bool seekable() const override { return true; }
  std::uint64_t size() const override { return std::min(std::max(file_.size(), start_) - start_, length_); }
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    if (offset >= length_) return 0;
    return file_.read_some(start_ + offset, bytes.first(std::min<std::uint64_t>(bytes.size(), length_ - offset)));
  }

private:
  File file_;
  std::uint64_t start_, length_;
};

class MemorySource final : public ByteSource {
public:
  explicit MemorySource(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}

  bool seekable() const override { return true; }
  std::uint64_t size() const override { return bytes_.size(); }
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    offset = std::min(offset, size());
    const std::size_t count = std::min<std::size_t>(bytes.size(), size() - offset);
    std::copy_n(bytes_.data() + offset, count, bytes.data());
    return count;
  }

private:
  std::vector<std::byte> bytes_;
};

class GzipSource final : public SequentialSource {
public:
  explicit GzipSource(std::unique_ptr<ByteSource> packed) : packed_(std::move(packed)) {
    isal_inflate_init(&state_);
    if (!start_member()) throw Error("the data should be compressed with gzip, but is not");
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

  std::size_t read_next(std::span<std::byte> bytes) override {
    std::size_t done = 0;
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

  std::unique_ptr<ByteSource> packed_;
  std::vector<std::byte> buffer_{buffer_size};
  inflate_state state_{};
  std::uint64_t consumed_ = 0;
};

}  // namespace

std::size_t SequentialSource::read_some(std::uint64_t offset, std::span<std::byte> bytes) {
  assert(offset >= position_);
  std::vector<std::byte> skipped(std::min<std::uint64_t>(offset - position_, buffer_size));
  while (position_ < offset) {
    const std::size_t count =
        read_next(std::span{skipped}.first(std::min<std::size_t>(skipped.size(), offset - position_)));
    if (count == 0) return 0;
    position_ += count;
  }
  const std::size_t count = read_next(bytes);
  position_ += count;
  return count;
}

std::unique_ptr<ByteSource> open_raw(const std::filesystem::path& file, std::uint64_t start, std::uint64_t length) {
  return std::make_unique<RawSource>(file, start, length);
}

std::unique_ptr<ByteSource> open_gzip(const std::filesystem::path& file, std::uint64_t start) {
  return std::make_unique<GzipSource>(open_raw(file, start));
}

std::unique_ptr<ByteSource> open_memory(std::vector<std::byte> bytes) {
  return std::make_unique<MemorySource>(std::move(bytes));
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
