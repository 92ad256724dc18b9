#include <kiln/formats/whole_image.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {

std::vector<std::byte> all_bytes(ByteSource& source) {
  std::vector<std::byte> bytes(source.size());
  source.read(0, bytes);
  return bytes;
}

void stretch_to_16_bits(std::span<std::uint16_t> samples, int bits) {
  const std::uint32_t largest = (1U << bits) - 1;
  const double factor = double{UINT16_MAX} / largest;
  for (std::uint16_t& sample : samples) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the product is never negative, and this form is vectorised.
    sample = static_cast<std::uint16_t>(std::min<std::uint32_t>(sample, largest) * factor + 0.5);
  }
}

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
