#include <kiln/formats/whole_image.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {

void WholeImageReader::read(const Pixels& band) {
  if (pixels_.data == nullptr) pixels_ = decode();
  for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
    std::copy_n(pixels_.row(y), band.row_bytes(), band.row(y));
  }
}

WholeImageWriter::WholeImageWriter(ImageInfo image) : image_(std::move(image)) {}

void WholeImageWriter::write(std::size_t /*level*/, const ConstPixels& band) {
  pixels_.reserve(image_.bounds.pixels() * image_.format.pixel_bytes());
  pixels_.insert(pixels_.end(), band.data, band.data + band.region.height * band.row_bytes());
}

// A writer lives until all others are done, as when each slice has a file, so it does not keep the pixels.
void WholeImageWriter::finish() { encode(std::move(pixels_)); }

}  // namespace kiln::io
