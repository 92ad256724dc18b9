#include "formats/texture/block_reader.hpp"

#include "formats/texture/blocks/decode.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace kiln::io {
namespace {

/// A strip has about this many blocks, which take a few milliseconds on one thread.
constexpr std::int64_t blocks_per_strip = 1 << 15;
constexpr std::int64_t blocks_per_job = 1 << 9;

/// Blocks in rows, and the packed pixels that they become.
struct Strip {
  const Texel& texel;
  std::span<const std::byte> blocks;
  std::int64_t width, height;
  std::byte* pixels;
};

/// Decodes the blocks from `first` up to `end`, and drops the texels that hang over the sides.
template <class Sample, int Channels>
void decode_blocks(const Strip& strip, std::int64_t first, std::int64_t end) {
  const Texel& texel = strip.texel;
  const bool is_signed = texel.has_negative_values();
  const std::int64_t columns = texel.blocks_along(strip.width), side = texel.side();
  for (std::int64_t block = first; block < end; ++block) {
    const DecodedBlock decoded =
        decode_block(*texel.compression, strip.blocks.subspan(block * texel.bytes(), texel.bytes()), is_signed);
    std::array<std::array<Sample, Channels>, std::tuple_size_v<DecodedBlock>> pixels;
    for (std::size_t i = 0; i < pixels.size(); ++i) std::copy_n(decoded[i].begin(), Channels, pixels[i].begin());

    const std::int64_t left = block % columns * side, top = block / columns * side;
    for (std::int64_t y = 0; y < std::min(side, strip.height - top); ++y) {
      std::memcpy(strip.pixels + ((top + y) * strip.width + left) * sizeof pixels[0], &pixels[y * side],
                  std::min(side, strip.width - left) * sizeof pixels[0]);
    }
  }
}

void decode_strip(const Strip& strip) {
  constexpr std::array for_bytes{decode_blocks<std::uint8_t, 1>, decode_blocks<std::uint8_t, 2>,
                                 decode_blocks<std::uint8_t, 3>, decode_blocks<std::uint8_t, 4>};
  const Texel& texel = strip.texel;
  const auto decode =
      texel.compression == BlockFormat::bc6h ? decode_blocks<std::uint16_t, 3> : for_bytes.at(texel.channels() - 1);
  const auto count = static_cast<std::int64_t>(strip.blocks.size() / texel.bytes());
  parallel_for((count + blocks_per_job - 1) / blocks_per_job, [&](std::size_t job) {
    const std::int64_t first = static_cast<std::int64_t>(job) * blocks_per_job;
    decode(strip, first, std::min(first + blocks_per_job, count));
  });
}

}  // namespace

BlockReader::BlockReader(const TextureShape& shape, std::size_t level, std::uint64_t slice_stride,
                         ReadStored read_stored)
    : texel_(shape.texel),
      bounds_(shape.level_bounds(level)),
      slice_stride_(slice_stride),
      stored_row_bytes_(shape.row_bytes(level)),
      read_stored_(std::move(read_stored)) {}

void BlockReader::read(std::uint64_t offset, std::span<std::byte> samples) {
  while (!samples.empty()) {
    if (offset < strip_offset_ || offset >= strip_offset_ + strip_.size()) decode_strip_at(offset);
    const std::span ready = std::span{strip_}.subspan(offset - strip_offset_);
    const std::size_t count = std::min(ready.size(), samples.size());
    std::memcpy(samples.data(), ready.data(), count);
    samples = samples.subspan(count);
    offset += count;
  }
}

/// The strips of a slice start at fixed rows, so that reading it from the bottom up decodes each of them once too.
void BlockReader::decode_strip_at(std::uint64_t offset) {
  const std::uint64_t row_bytes = bounds_.width * texel_.decoded().bytes();
  const auto rows_before = static_cast<std::int64_t>(offset / row_bytes);
  const std::int64_t slice = rows_before / bounds_.height, row = rows_before % bounds_.height;
  const std::int64_t full_height =
      texel_.side() * std::max<std::int64_t>(blocks_per_strip / texel_.blocks_along(bounds_.width), 1);
  const std::int64_t top = row - row % full_height, height = std::min(full_height, bounds_.height - top);

  stored_.resize(texel_.blocks_along(height) * stored_row_bytes_);
  read_stored_(slice * slice_stride_ + texel_.blocks_along(top) * stored_row_bytes_, stored_);
  // The strip stays empty until it is whole, in case the render is cancelled.
  std::vector<std::byte> pixels = std::exchange(strip_, {});
  pixels.resize(height * row_bytes);
  decode_strip({texel_, stored_, bounds_.width, height, pixels.data()});
  strip_ = std::move(pixels);
  strip_offset_ = (slice * bounds_.height + top) * row_bytes;
}

}  // namespace kiln::io
