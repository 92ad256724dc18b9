#include "formats/exr/module/chunk_encoder.hpp"

#include "formats/exr/module/conversions.hpp"
#include "formats/exr/module/streams.hpp"

#include <ImfChannelList.h>
#include <ImfTiledOutputFile.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace kiln::io {
namespace {

template <std::size_t SampleBytes>
void pick_samples(const std::byte* first, std::size_t stride, std::int64_t count, std::byte* to) {
  for (std::int64_t x = 0; x < count; ++x) std::memcpy(to + x * SampleBytes, first + x * stride, SampleBytes);
}

/// ZIP compression puts the bytes at even places before those at odd places. It then replaces each but the first by
/// its difference from the one before, plus 128.
void take_differences(std::span<const std::byte> lines, std::vector<std::byte>& differences) {
  constexpr int bias = 128;
  differences.resize(lines.size());
  const std::size_t half = lines.size() / 2;
  const auto* from = reinterpret_cast<const std::uint8_t*>(lines.data());
  auto* to = reinterpret_cast<std::uint8_t*>(differences.data());
  to[0] = from[0];
  for (std::size_t i = 1; i < half; ++i) to[i] = from[2 * i] - from[2 * i - 2] + bias;
  to[half] = from[1] - from[2 * half - 2] + bias;
  for (std::size_t i = 1; i < half; ++i) to[half + i] = from[2 * i + 1] - from[2 * i - 1] + bias;
}

}  // namespace

void ExrChunkEncoder::append(const ConstPixels& pixels, std::vector<std::byte>& encoded) {
  if (compression_ != Imf::ZIP_COMPRESSION && compression_ != Imf::NO_COMPRESSION)
    return append_by_library(pixels, encoded);
  separate_channels(pixels);
  // A reader takes any chunk that is as large as its pixels to be uncompressed.
  if (compression_ == Imf::NO_COMPRESSION || !append_zipped(encoded))
    encoded.insert(encoded.end(), lines_.begin(), lines_.end());
}

bool ExrChunkEncoder::append_zipped(std::vector<std::byte>& encoded) {
  // The low bits of floats are noise, in which a longer search finds little.
  constexpr int level = 1;
  if (!compressor_) compressor_ = {libdeflate_alloc_compressor(level), libdeflate_free_compressor};
  if (!compressor_) throw std::bad_alloc{};
  take_differences(lines_, differences_);
  const std::size_t start = encoded.size(), room = lines_.size() - 1;
  encoded.resize(start + room);
  const std::size_t size =
      libdeflate_zlib_compress(compressor_.get(), differences_.data(), differences_.size(), &encoded[start], room);
  encoded.resize(start + size);
  return size > 0;
}

/// A line holds one channel after another, in the order of their names.
void ExrChunkEncoder::separate_channels(const ConstPixels& pixels) {
  std::vector<std::size_t> by_name(channels_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](std::size_t channel) { return channels_[channel]; });

  const Region& box = pixels.region;
  const std::size_t sample_bytes = size_of(pixels.format.type);
  const auto pick = sample_bytes == 2 ? pick_samples<2> : pick_samples<4>;
  lines_.resize(box.height * pixels.row_bytes());
  std::byte* to = lines_.data();
  for (auto y = box.y; y < box.bottom(); ++y) {
    for (const std::size_t channel : by_name) {
      pick(pixels.row(y, box.z) + channel * sample_bytes, pixels.format.pixel_bytes(), box.width, to);
      to += box.width * sample_bytes;
    }
  }
  if (std::endian::native == std::endian::big) swap_bytes(lines_, sample_bytes);
}

/// The library writes a file in memory whose only tile is the chunk. Scanlines are compressed just as a tile is.
void ExrChunkEncoder::append_by_library(const ConstPixels& pixels, std::vector<std::byte>& encoded) const try {
  const Imath::Box2i window = exr_window(pixels.region);
  Imf::Header header{window, window};
  header.compression() = compression_;
  header.setTileDescription({static_cast<unsigned>(pixels.region.width), static_cast<unsigned>(pixels.region.height)});
  for (const auto& name : channels_) header.channels().insert(name, Imf::Channel{exr_type(pixels.format.type)});

  const std::shared_ptr<ByteSink> file = memory_sink();
  ExrOutput stream{file};
  std::uint64_t data_offset = 0;
  {
    Imf::TiledOutputFile tiles{stream, header, 0};
    // A tile starts with its column, its row, its two levels and its size.
    data_offset = stream.tellp() + 5 * sizeof(std::int32_t);
    tiles.setFrameBuffer(exr_frame(pixels, channels_));
    tiles.writeTile(0, 0);
  }
  stream.finish();
  const std::size_t start = encoded.size();
  encoded.resize(start + file->size() - data_offset);
  file->read(data_offset, std::span{encoded}.subspan(start));
} catch (const Iex::BaseExc& failure) {
  throw exr_error("write", failure);
}

}  // namespace kiln::io
