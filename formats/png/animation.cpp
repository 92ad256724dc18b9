#include "formats/png/animation.hpp"

#include "formats/png/decoder.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace kiln::io {
namespace {

std::uint32_t number_at(std::string_view bytes, std::size_t offset) {
  return png_get_uint_32(reinterpret_cast<png_const_bytep>(bytes.data()) + offset);
}

std::string bytes_of_number(std::uint64_t number) {
  std::string bytes(4, '\0');
  png_save_uint_32(reinterpret_cast<png_bytep>(bytes.data()), number);
  return bytes;
}

std::string whole_chunk(std::string_view type, std::string_view contents) {
  const auto checked = std::string{type}.append(contents);
  return bytes_of_number(contents.size()) + checked +
         bytes_of_number(crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size()));
}

/// Lays a row over another. Both have straight alpha, and their encoded values are blended, as APNG specifies.
template <class Sample>
void blend_row(const std::byte* top_row, std::byte* bottom_row, std::int64_t width, int colours) {
  constexpr double full = std::numeric_limits<Sample>::max();
  const auto* top = reinterpret_cast<const Sample*>(top_row);
  auto* bottom = reinterpret_cast<Sample*>(bottom_row);
  for (; width > 0; --width, top += colours + 1, bottom += colours + 1) {
    if (top[colours] == 0) continue;
    const double over = top[colours], under = bottom[colours] * (1 - over / full);
    for (int c = 0; c < colours; ++c) {
      bottom[c] = static_cast<Sample>(std::lround((top[c] * over + bottom[c] * under) / (over + under)));
    }
    bottom[colours] = static_cast<Sample>(std::lround(over + under));
  }
}

}  // namespace

PngAnimation::PngAnimation(ByteSource& file, const PngContents& contents)
    : file_(file),
      header_(contents.find("IHDR")),
      palette_(contents.find("PLTE")),
      transparency_(contents.find("tRNS")) {
  const PngChunk* control = contents.find("acTL");
  if (control == nullptr || control->size < 4 || control->offset > contents.pixels_offset) return;
  for (const PngChunk& chunk : contents.chunks) {
    if (chunk.is("fcTL")) {
      frames_.push_back(frame_of(chunk.contents(file)));
      frames_.back().is_default_image = chunk.offset < contents.pixels_offset;
    } else if (!frames_.empty() && chunk.is(frames_.back().is_default_image ? "IDAT" : "fdAT")) {
      frames_.back().pixels.push_back(&chunk);
    }
  }
  if (!contents.has_end && frames_.size() < number_at(control->contents(file), 0)) {
    throw Error("the PNG file is truncated: it lacks frames");
  }
}

// The fields are a sequence number, the width, height, x and y, two for the delay, the disposal and the blending.
PngAnimation::Frame PngAnimation::frame_of(std::string_view control) {
  constexpr std::size_t size = 26;
  if (control.size() != size || static_cast<std::uint8_t>(control[24]) > 2) throw damaged_png("a frame is ill formed");
  return {.region = {number_at(control, 12), number_at(control, 16), 0, number_at(control, 4), number_at(control, 8)},
          .disposal = static_cast<Frame::Disposal>(control[24]),
          .blends = control[25] != 0};
}

bool PngAnimation::uncovers_canvas(std::int64_t frame, const Region& canvas) const {
  const auto clears = [](const Frame& each) { return each.disposal == Frame::Disposal::clear; };
  const Frame& first = frames_.front();
  return first.region != canvas || (frame > 0 && first.disposal != Frame::Disposal::keep) ||
         std::ranges::any_of(std::span{frames_}.first(frame), clears);
}

void PngAnimation::draw(std::int64_t frame, const Pixels& canvas) const {
  for (const Frame& each : std::span{frames_}.first(frame + 1)) {
    if (each.region.empty() || !canvas.region.contains(each.region))
      throw damaged_png("a frame lies outside the image");
    // An earlier frame leaves nothing behind unless it is kept, so only then is it decoded.
    if (each.disposal == Frame::Disposal::keep || &each == &frames_[frame]) {
      draw_one(each, canvas.part(each.region));
    } else if (each.disposal == Frame::Disposal::clear) {
      const Pixels part = canvas.part(each.region);
      for (auto y = part.region.y; y < part.region.bottom(); ++y) std::memset(part.row(y), 0, part.row_bytes());
    }
  }
}

std::string PngAnimation::as_still(const Frame& frame) const {
  const std::string size = bytes_of_number(frame.region.width) + bytes_of_number(frame.region.height);
  std::string still = "\x89PNG\r\n\x1a\n" + whole_chunk("IHDR", header_->contents(file_).replace(0, size.size(), size));
  if (palette_ != nullptr) still += whole_chunk("PLTE", palette_->contents(file_));
  if (transparency_ != nullptr) still += whole_chunk("tRNS", transparency_->contents(file_));
  for (const PngChunk* chunk : frame.pixels) {
    const std::string contents = chunk->contents(file_);
    std::string checksum(4, '\0');
    file_.read(chunk->offset + chunk->size, std::as_writable_bytes(std::span{checksum}));
    if (!whole_chunk({chunk->name.data(), chunk->name.size()}, contents).ends_with(checksum)) {
      throw damaged_png("a checksum is wrong");
    }
    const std::size_t sequence_number = frame.is_default_image ? 0 : 4;
    still += whole_chunk("IDAT", std::string_view{contents}.substr(std::min(sequence_number, contents.size())));
  }
  return still + whole_chunk("IEND", "");
}

void PngAnimation::draw_one(const Frame& frame, const Pixels& canvas) const {
  const std::string still = as_still(frame);
  PngDecoder decoder{[&](std::uint64_t offset, std::span<std::byte> bytes) {
    if (offset + bytes.size() > still.size()) throw damaged_png("a frame ends early");
    std::memcpy(bytes.data(), &still[offset], bytes.size());
  }};
  decoder.read_header(still.size(), still.size());
  png_set_expand(decoder.png);
  if (canvas.format.has_alpha()) png_set_add_alpha(decoder.png, 0xffff, PNG_FILLER_AFTER);
  const Format format = decoder.start();
  // The first decoder may have ignored a misplaced chunk that this one heeds.
  if (format.pixel_bytes() != canvas.format.pixel_bytes()) throw damaged_png("its chunks are out of order");
  if (!frame.blends || !format.has_alpha()) return decoder.read(canvas);

  std::vector<std::byte> buffer(frame.region.pixels() * format.pixel_bytes());
  const auto top = Pixels::packed(buffer.data(), frame.region, format);
  decoder.read(top);
  const auto blend = format.type == SampleType::u8 ? blend_row<std::uint8_t> : blend_row<std::uint16_t>;
  for (auto y = top.region.y; y < top.region.bottom(); ++y) {
    blend(top.row(y), canvas.row(y), top.region.width, format.colours);
  }
}

}  // namespace kiln::io
