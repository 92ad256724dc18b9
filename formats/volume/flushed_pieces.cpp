#include "formats/volume/flushed_pieces.hpp"

#include "formats/deflater.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>
#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <cstring>

namespace kiln::io {
namespace {

/// The most bytes of a piece, packed or plain.
constexpr std::size_t largest_piece = 1 << 20;

}  // namespace

std::size_t FlushedPieces::read(std::span<std::byte> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    if (next_ == accepted_ && !has_ended_) inflate_batch();
    if (next_ == accepted_) break;
    auto& plain = batch_[next_].plain;
    const std::size_t count = std::min(plain.size(), bytes.size() - done);
    std::memcpy(&bytes[done], plain.data(), count);
    done += count;
    plain = plain.subspan(count);
    if (plain.empty()) ++next_;
  }
  return done;
}

/// Batches start small, so that little is wasted on reading a header, or on a stream of another kind.
void FlushedPieces::inflate_batch() {
  const std::size_t found = find_pieces(std::clamp<std::size_t>(2 * accepted_, 1, 2 * thread_count()));
  parallel_for(found, [&](std::size_t index) { inflate(batch_[index]); });
  for (next_ = accepted_ = 0; accepted_ < found && !batch_[accepted_].plain.empty(); ++accepted_)
    accept(batch_[accepted_]);
  has_ended_ = found == 0 || accepted_ < found;
}

std::size_t FlushedPieces::find_pieces(std::size_t most) {
  // The length of an empty stored block, and its complement.
  constexpr std::uint8_t ending[]{0, 0, 0xff, 0xff};
  constexpr std::size_t step = 1 << 16;
  std::vector<std::size_t> ends{0};
  for (std::size_t filled = 0, searched = 0; ends.size() <= most && filled - ends.back() < largest_piece;) {
    window_.resize(std::max(window_.size(), filled + step));
    const std::size_t count = packed_.read_some(offset_ + filled, std::span{window_}.subspan(filled, step));
    if (count < sizeof ending) break;
    filled += count;
    while (ends.size() <= most) {
      const void* found = ::memmem(window_.data() + searched, filled - searched, ending, sizeof ending);
      if (found == nullptr) break;
      searched = static_cast<const std::byte*>(found) - window_.data() + sizeof ending;
      ends.push_back(searched);
    }
    searched = std::max(searched, filled - sizeof ending + 1);
  }
  const std::size_t found = ends.size() - 1;
  batch_.resize(std::max(batch_.size(), found));
  for (std::size_t i = 0; i < found; ++i) batch_[i].packed = std::span{window_}.first(ends[i + 1]).subspan(ends[i]);
  return found;
}

/// With a last block after it, a true piece is a whole stream.
void FlushedPieces::inflate(Piece& piece) {
  std::vector<std::byte> stream;
  stream.reserve(piece.packed.size() + sizeof Deflater::last_block);
  stream.assign(piece.packed.begin(), piece.packed.end());
  stream.insert(stream.end(), std::begin(Deflater::last_block), std::end(Deflater::last_block));
  if (!piece.buffer) piece.buffer = std::make_unique_for_overwrite<std::uint8_t[]>(largest_piece);

  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->next_in = reinterpret_cast<std::uint8_t*>(stream.data());
  state->avail_in = stream.size();
  state->next_out = piece.buffer.get();
  state->avail_out = largest_piece;
  const bool is_whole = isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK && state->avail_in == 0;
  piece.plain = {piece.buffer.get(), is_whole ? state->total_out : 0};
  piece.crc = crc32_gzip_refl(0, piece.plain.data(), piece.plain.size());
}

void FlushedPieces::accept(const Piece& piece) {
  offset_ += piece.packed.size();
  length_ += piece.plain.size();
  crc_ = crc32_combine(crc_, piece.crc, static_cast<z_off_t>(piece.plain.size()));
  constexpr std::ptrdiff_t reach = ISAL_DEF_HIST_SIZE;
  const auto tail = piece.plain.last(std::min(std::ssize(piece.plain), reach));
  history_.erase(history_.begin(), history_.end() - std::min(std::ssize(history_), reach - std::ssize(tail)));
  history_.insert(history_.end(), tail.begin(), tail.end());
}

}  // namespace kiln::io
