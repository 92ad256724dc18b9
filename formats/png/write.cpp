#include "formats/bilevel.hpp"
#include "formats/deflater.hpp"
#include "formats/png/png.hpp"
#include "formats/png/strips.hpp"
#include "formats/png/text.hpp"

#include <fmt/format.h>
#include <png.h>
#include <zlib.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/chunked_writer.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/palette.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

/// libpng's state for writing chunks to a file.
class PngEncoder {
public:
  explicit PngEncoder(ByteSink& file) {
    const auto fail = [](png_structp, png_const_charp message) {
      throw Error(fmt::format("cannot write PNG: {}", message));
    };
    png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {});
    if (png == nullptr) throw std::bad_alloc{};
    info = png_create_info_struct(png);
    const auto append = [](png_structp writing, png_bytep bytes, std::size_t size) {
      static_cast<ByteSink*>(png_get_io_ptr(writing))->append(std::as_bytes(std::span{bytes, size}));
    };
    png_set_write_fn(png, &file, append, [](png_structp) {});
  }
  ~PngEncoder() { png_destroy_write_struct(&png, &info); }
  PngEncoder(const PngEncoder&) = delete;
  PngEncoder& operator=(const PngEncoder&) = delete;

  void write_chunk(const char* type, std::span<const std::byte> contents) const {
    png_write_chunk(png, reinterpret_cast<png_const_bytep>(type), reinterpret_cast<png_const_bytep>(contents.data()),
                    contents.size());
  }

  png_structp png = nullptr;
  png_infop info = nullptr;
};

/// Declares the colour space in PNG's own terms. False when it takes a profile.
bool declare_space(const PngEncoder& file, const Format& format) {
  if (format.is_data() || !format.space) return true;
  if (!needs_profile(format)) {
    png_set_sRGB_gAMA_and_cHRM(file.png, file.info, PNG_sRGB_INTENT_PERCEPTUAL);
    return true;
  }
  const ColourSpace& space = *format.space;
  const bool plain_gamma =
      space.icc.empty() && space.to_xyz == ColourSpace{}.to_xyz && space.curve == ToneCurve::power(space.curve.gamma);
  if (plain_gamma) png_set_gAMA(file.png, file.info, 1 / double{space.curve.gamma});
  return plain_gamma;
}

/// Not through png_set_iCCP(), which refuses profiles in real use, such as those that round D50 another way.
void write_profile(const PngEncoder& file, std::span<const std::byte> icc) {
  constexpr char name_and_method[] = "ICC profile\0";
  std::vector<Bytef> chunk(std::begin(name_and_method), std::end(name_and_method));
  uLongf size = compressBound(icc.size());
  chunk.resize(sizeof name_and_method + size);
  if (compress(&chunk[sizeof name_and_method], &size, reinterpret_cast<const Bytef*>(icc.data()), icc.size()) != Z_OK) {
    throw Error("cannot compress the PNG's profile");
  }
  file.write_chunk("iCCP", std::as_bytes(std::span{chunk}.first(sizeof name_and_method + size)));
}

void set_palette(const PngEncoder& file, const Palette& palette) {
  std::vector<png_color> colours;
  std::vector<png_byte> alphas;
  for (const PaletteColour colour : palette) {
    colours.push_back({colour.red, colour.green, colour.blue});
    alphas.push_back(colour.alpha);
  }
  // The colours after the last alpha are opaque.
  while (!alphas.empty() && alphas.back() == 255) alphas.pop_back();
  png_set_PLTE(file.png, file.info, colours.data(), static_cast<int>(colours.size()));
  if (!alphas.empty()) png_set_tRNS(file.png, file.info, alphas.data(), static_cast<int>(alphas.size()), nullptr);
}

void write_png_header(const PngEncoder& file, const ImageInfo& image, int bits, const Palette& palette) {
  constexpr int kinds[]{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_user_limits(file.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(file.png, file.info, image.bounds.width, image.bounds.height, bits,
               palette.empty() ? kinds[image.format.channels() - 1] : PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  if (!palette.empty()) set_palette(file, palette);
  const bool declared = declare_space(file, image.format);
  const Metadata& metadata = image.metadata;
  if (const auto& resolution = metadata.resolution) {
    const auto per_metre = [](double per_inch) {
      return static_cast<png_uint_32>(std::lround(std::min<double>(per_inch * inches_per_metre, PNG_UINT_31_MAX)));
    };
    png_set_pHYs(file.png, file.info, per_metre((*resolution)[0]), per_metre((*resolution)[1]), PNG_RESOLUTION_METER);
  } else if (metadata.pixel_aspect != 1) {
    const auto [x, y] = densities_of_aspect(metadata.pixel_aspect);
    png_set_pHYs(file.png, file.info, x, y, PNG_RESOLUTION_UNKNOWN);
  }
  png_write_info_before_PLTE(file.png, file.info);
  if (!declared) write_profile(file, profile_of(image.format));
  png_write_info(file.png, file.info);
  if (metadata.exif) file.write_chunk("eXIf", *metadata.exif);
  for (const auto& [type, contents] : png_text_chunks(metadata, mark_for(image, png_reads_as_data(image.format)))) {
    file.write_chunk(type, bytes_of(contents));
  }
}

/// A file from its header to its end. The strips' chunks join into one stream, between a chunk with zlib's header and
/// one with its checksum.
class PngFile {
public:
  /// `bits` are those of a sample, or of an index if there is a palette.
  PngFile(std::shared_ptr<ByteSink> file, const ImageInfo& image, int bits, const Palette& palette = {})
      : file_(std::move(file)),
        encoder_(*file_),
        row_bytes_((image.bounds.width * (palette.empty() ? image.format.channels() : 1) * bits + 7) / 8) {
    write_png_header(encoder_, image, bits, palette);
    constexpr std::string_view zlib_header{"\x78\x01"};
    encoder_.write_chunk("IDAT", bytes_of(zlib_header));
  }

  void store(const Chunk& strip) {
    file_->append(strip.encoded);
    checksum_ = adler32_combine(checksum_, strip.checksum, strip.region.height * (1 + row_bytes_));
  }

  void finish() const {
    std::array<std::byte, sizeof Deflater::last_block + sizeof checksum_> trailer{};
    std::ranges::copy(Deflater::last_block, trailer.begin());
    png_save_uint_32(reinterpret_cast<png_bytep>(&trailer[sizeof Deflater::last_block]), checksum_);
    encoder_.write_chunk("IDAT", trailer);
    encoder_.write_chunk("IEND", {});
  }

private:
  std::shared_ptr<ByteSink> file_;
  PngEncoder encoder_;
  std::int64_t row_bytes_;
  std::uint32_t checksum_ = 1;
};

/// Writes samples as they come.
class PngWriter final : public Writer {
public:
  PngWriter(const SaveRequest& request, int bits, ChunkSize size, ChunkQueue::Step encode)
      : file_(request.sink, request.levels.front(), bits),
        strips_(request.levels, size, std::move(encode), [this](const Chunk& strip) { file_.store(strip); }) {}

  void write(std::size_t level, const ConstPixels& band) override { strips_.write(level, band); }

  void finish() override {
    strips_.finish();
    file_.finish();
  }

private:
  PngFile file_;
  ChunkedWriter strips_;
};

/// Writes nothing before the last pixel, since the header has the palette.
class PalettePngWriter final : public Writer {
public:
  explicit PalettePngWriter(const SaveRequest& request)
      : sink_(request.sink),
        image_(request.levels.front()),
        pixels_(std::make_unique<Quantiser>(request, PaletteAlpha::any)) {}

  void write(std::size_t /*level*/, const ConstPixels& band) override { pixels_->add(band); }

  void finish() override {
    // A writer lives until all others are done, as when each slice has a file, so it lets go of the pixels here.
    const std::unique_ptr<Quantiser> pixels = std::move(pixels_);
    const Palette& palette = pixels->choose_palette();
    int bits = 1;
    while (std::ssize(palette) > 1 << bits) bits *= 2;
    PngFile file{sink_, image_, bits, palette};
    pixels->write_strips(packed_png_strip_encoder(bits), [&](const Chunk& strip) { file.store(strip); });
    file.finish();
  }

private:
  std::shared_ptr<ByteSink> sink_;
  ImageInfo image_;
  std::unique_ptr<Quantiser> pixels_;
};

}  // namespace

std::unique_ptr<Writer> create_png(const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  if (image.bounds.width * image.format.pixel_bytes() > PNG_UINT_31_MAX / 2)
    throw Error("the image is too wide for PNG");
  if (wants_png_palette(request.params)) return std::make_unique<PalettePngWriter>(request);
  if (request.params.has("dither") && request.params.number("dither") > 0) {
    throw Error(
        "the parameter dither is for a palette, which `colors` asks for; for halftones in one bit, put the op `dither` "
        "before `save`");
  }
  ChunkSize strip = strips_of(image);
  if (!is_bilevel(request.params)) {
    const int bits = 8 * static_cast<int>(size_of(image.format.type));
    return std::make_unique<PngWriter>(request, bits, strip, PngStripEncoder{image.format});
  }
  // Eight times the rows fill the usual bytes once they are packed.
  strip.height = std::min(8 * strip.height, image.bounds.height);
  return std::make_unique<PngWriter>(request, 1, strip, packed_png_strip_encoder(1));
}

}  // namespace kiln::io
