#include "formats/exr/module/decoder.hpp"

#include "formats/exr/module/conversions.hpp"

#include <ImfHeader.h>
#include <ImfPartType.h>

#include <cstring>

namespace kiln::io {

// It asks for no threads, since OpenEXR's pool belongs to the whole process.
ExrDecoder::ExrDecoder(std::shared_ptr<ByteSource> file, int part, ExrChoice choice)
    : stream_(std::move(file)), choice_(std::move(choice)) {
  if (choice_.luminance_chroma) {
    if (part > 0) throw Error("kiln reads luminance and chroma only from the first part of an OpenEXR file");
    luminance_chroma_.emplace(stream_, 0);
    return;
  }
  const Imf::Header& header = parts_.emplace(stream_, 0).header(part);
  if (header.hasType() ? Imf::isTiled(header.type()) : header.hasTileDescription()) {
    tiles_.emplace(*parts_, part);
  } else {
    scanlines_.emplace(*parts_, part);
  }
}

void ExrDecoder::read(const Pixels& box, int level, const Region& bounds) {
  const Region& wanted = box.region;
  if (!luminance_chroma_ && chunks_around(wanted, bounds) == wanted) return decode(box, level, bounds);
  for (auto y = wanted.y; y < wanted.bottom(); ++y) {
    const Region row{wanted.x, y, 0, wanted.width, 1};
    if (intersection(held_.region, row) != row) {
      const Region chunks = chunks_around(row, bounds);
      buffer_.resize(chunks.pixels() * box.format.pixel_bytes());
      held_ = Pixels::packed(buffer_.data(), chunks, box.format);
      decode(held_, level, bounds);
    }
    std::memcpy(box.row(y), held_.at(wanted.x, y), box.row_bytes());
  }
}

Region ExrDecoder::chunks_around(const Region& box, const Region& bounds) const {
  if (!tiles_) return {bounds.x, box.y, 0, bounds.width, box.height};
  const std::int64_t width = tiles_->tileXSize(), height = tiles_->tileYSize();
  const std::int64_t left = box.x - (box.x - bounds.x) % width, top = box.y - (box.y - bounds.y) % height;
  const auto rounded_up = [](std::int64_t length, std::int64_t step) { return (length + step - 1) / step * step; };
  return intersection(bounds,
                      {left, top, 0, rounded_up(box.right() - left, width), rounded_up(box.bottom() - top, height)});
}

void ExrDecoder::decode(const Pixels& chunks, int level, const Region& bounds) {
  if (luminance_chroma_) return read_luminance_chroma(chunks);
  const Imath::Box2i window = exr_window(chunks.region);
  if (scanlines_) {
    scanlines_->setFrameBuffer(exr_frame(chunks, choice_.names));
    return scanlines_->readPixels(window.min.y, window.max.y);
  }
  const auto column = [&](int x) { return static_cast<int>((x - bounds.x) / tiles_->tileXSize()); };
  const auto row = [&](int y) { return static_cast<int>((y - bounds.y) / tiles_->tileYSize()); };
  tiles_->setFrameBuffer(exr_frame(chunks, choice_.names));
  tiles_->readTiles(column(window.min.x), column(window.max.x), row(window.min.y), row(window.max.y), level, level);
}

void ExrDecoder::read_luminance_chroma(const Pixels& row) {
  std::vector<Imf::Rgba> rgba(row.region.width);
  luminance_chroma_->setFrameBuffer(rgba.data() - row.region.x, 1, 0);
  luminance_chroma_->readPixels(static_cast<int>(row.region.y));
  const std::size_t size = row.format.pixel_bytes();
  for (std::size_t x = 0; x < rgba.size(); ++x) std::memcpy(row.data + x * size, &rgba[x], size);
}

}  // namespace kiln::io
