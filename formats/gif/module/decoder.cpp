#include "formats/gif/module/decoder.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace kiln::io {
namespace {

/// giflib sees zeros past the end of the file, which stand for the empty sub-block that it may lack. An Error is thrown
/// through giflib's C frames, which hold nothing to release while they read a frame.
int read_for_giflib(GifFileType* gif, GifByteType* bytes, int count) {
  auto& file = *static_cast<ByteStream*>(gif->UserData);
  const std::span wanted = std::as_writable_bytes(std::span{bytes, static_cast<std::size_t>(count)});
  const std::size_t held = std::min<std::uint64_t>(wanted.size(), file.bytes_left());
  file.read(wanted.first(held));
  std::ranges::fill(wanted.subspan(held), std::byte{});
  return count;
}

template <std::size_t Channels>
void draw_indices(std::span<const GifPixelType> indices, const PaletteColour* colours, std::byte* to) {
  for (const GifPixelType index : indices) {
    if (colours[index].is_opaque()) std::memcpy(to, &colours[index], Channels);
    to += Channels;
  }
}

}  // namespace

GifDecoder::GifDecoder(ByteStream& file) : file_(file) {
  file.seek(0);
  int error = 0;
  gif_.reset(DGifOpen(&file, read_for_giflib, &error));
  // The walk has read the header, so only memory can be lacking.
  if (!gif_) throw std::bad_alloc{};
}

void GifDecoder::start(const GifFrame& frame) {
  frame_ = frame;
  if (frame.region.empty()) return;
  file_.seek(frame.offset);
  check(DGifGetImageHeader(gif_.get()));
  read_colours();
  indices_.resize(gif_->Image.Interlace ? frame.region.pixels() : frame.region.width);
  if (gif_->Image.Interlace) read_interlaced();
}

void GifDecoder::draw(const Pixels& rows) {
  const Region shown = intersection(rows.region, frame_.region);
  const auto draw_row = rows.format.has_alpha() ? draw_indices<4> : draw_indices<3>;
  CancellationCheck cancellation;
  for (auto y = shown.y; y < shown.bottom(); ++y) {
    cancellation.after(frame_.region.width);
    draw_row(next_row(y).first(shown.width), colours_.data(), rows.at(shown.x, y));
  }
}

void GifDecoder::check(int status) const {
  if (status == GIF_OK) return;
  if (gif_->Error == D_GIF_ERR_NOT_ENOUGH_MEM) throw std::bad_alloc{};
  throw damaged_gif("its pixels end early or cannot be decompressed");
}

/// An index past the table is black, as in browsers. Without any table, the specification recommends black and white.
void GifDecoder::read_colours() {
  colours_.fill({0, 0, 0, 255});
  const ColorMapObject* table = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
  if (table == nullptr) colours_[1] = {255, 255, 255, 255};
  for (int index = 0; table != nullptr && index < table->ColorCount; ++index) {
    const GifColorType& colour = table->Colors[index];
    colours_[index] = {colour.Red, colour.Green, colour.Blue, 255};
  }
  if (frame_.transparent_index) colours_[*frame_.transparent_index] = {};
}

void GifDecoder::read_interlaced() {
  const std::int64_t width = frame_.region.width;
  CancellationCheck cancellation;
  for (const auto& [first, step] : {std::pair{0, 8}, {4, 8}, {2, 4}, {1, 2}}) {
    for (std::int64_t y = first; y < frame_.region.height; y += step) {
      cancellation.after(width);
      check(DGifGetLine(gif_.get(), &indices_[y * width], static_cast<int>(width)));
    }
  }
}

std::span<const GifPixelType> GifDecoder::next_row(std::int64_t y) {
  const std::int64_t width = frame_.region.width;
  if (gif_->Image.Interlace) return std::span{indices_}.subspan((y - frame_.region.y) * width, width);
  check(DGifGetLine(gif_.get(), indices_.data(), static_cast<int>(width)));
  return indices_;
}

}  // namespace kiln::io
