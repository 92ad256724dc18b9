#include "formats/jpeg/encoder.hpp"
#include "formats/jpeg/markers.hpp"

#include <kiln/formats/chunked_writer.hpp>

namespace kiln::io {
namespace {

/// Whether the coding of one strip would depend on others.
bool needs_whole_image(const Params& save) {
  return save.boolean("progressive") || save.boolean("optimize") || save.integer("smoothing") > 0;
}

/// Encodes the picture as one scan or as several, on one thread.
class WholeJpegWriter final : public Writer {
public:
  explicit WholeJpegWriter(const SaveRequest& request)
      : jpeg_(request.levels.front(), request.params,
              [file = request.sink](std::span<const std::byte> bytes) { file->append(bytes); }) {
    jpeg_start_compress(&jpeg_, TRUE);
    write_jpeg_markers(jpeg_, request.levels.front(), request.warn);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override { jpeg_.write_rows(band); }
  void finish() override { jpeg_finish_compress(&jpeg_); }

private:
  JpegEncoder jpeg_;
};

/// Writes all that stands before the codes of the first block, and returns the size of the strips. Each strip is a
/// restart interval, unless there is only one.
ChunkSize write_jpeg_header(const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  JpegEncoder jpeg{image, request.params, [&](std::span<const std::byte> bytes) { request.sink->append(bytes); }};
  const std::int64_t unit_rows = std::int64_t{DCTSIZE} * jpeg.comp_info[0].v_samp_factor;
  const ChunkSize strip = strips_of(image, unit_rows);
  if (strip.height < image.bounds.height) jpeg.restart_in_rows = static_cast<int>(strip.height / unit_rows);
  jpeg_start_compress(&jpeg, TRUE);
  write_jpeg_markers(jpeg, image, request.warn);
  jpeg.end_header();
  return strip;
}

/// A restart interval has the same codes as a picture of just its rows would have.
void encode_jpeg_strip(Chunk& strip, const ImageInfo& image, const Params& save, std::int64_t strip_rows) {
  JpegEncoder jpeg{image, save, [&](std::span<const std::byte> bytes) {
                     strip.encoded.insert(strip.encoded.end(), bytes.begin(), bytes.end());
                   }};
  jpeg.image_height = strip.region.height;
  jpeg_start_compress(&jpeg, TRUE);
  jpeg.end_header();
  strip.encoded.clear();
  jpeg.write_rows(ConstPixels::packed(strip.plain.data(), strip.region, image.format));
  jpeg_finish_compress(&jpeg);

  // In all strips but the last, a restart marker takes the place of the one that ends the picture.
  const std::int64_t number = (strip.region.y - image.bounds.y) / strip_rows;
  if (strip.region.bottom() < image.bounds.bottom())
    strip.encoded.back() = static_cast<std::byte>(JPEG_RST0 + number % jpeg_restart_markers);
}

}  // namespace

std::unique_ptr<Writer> create_jpeg(const SaveRequest& request) {
  if (needs_whole_image(request.params)) return std::make_unique<WholeJpegWriter>(request);
  const ChunkSize size = write_jpeg_header(request);
  return std::make_unique<ChunkedWriter>(
      request.levels, size,
      [image = request.levels.front(), save = request.params, size](Chunk& strip) {
        encode_jpeg_strip(strip, image, save, size.height);
      },
      [file = request.sink](const Chunk& strip) { file->append(strip.encoded); });
}

}  // namespace kiln::io
