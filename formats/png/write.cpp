#include "formats/deflater.hpp"
#include "formats/png/png.hpp"
#include "formats/png/text.hpp"

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <zlib.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/chunked_writer.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <bit>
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

void write_png_header(const PngEncoder& file, const ImageInfo& image) {
  constexpr int kinds[]{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_user_limits(file.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(file.png, file.info, image.bounds.width, image.bounds.height,
               8 * static_cast<int>(size_of(image.format.type)), kinds[image.format.channels() - 1], PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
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
  png_write_info(file.png, file.info);
  if (!declared) write_profile(file, profile_of(image.format));
  if (metadata.exif) file.write_chunk("eXIf", *metadata.exif);
  for (const auto& [type, contents] : png_text_chunks(metadata, mark_for(image, png_reads_as_data(image.format)))) {
    file.write_chunk(type, bytes_of(contents));
  }
}

/// Makes an IDAT chunk of a strip. The rows have the Sub filter, which stores each byte less that of the pixel before,
/// so no strip depends on another.
class PngStripEncoder {
public:
  explicit PngStripEncoder(Format format) : format_(std::move(format)) {}

  void operator()(Chunk& strip) {
    filter(strip);
    strip.checksum = isal_adler32(1, filtered_.data(), filtered_.size());

    // The data follows its length and its type, and is followed by the checksum of the type and the data.
    constexpr std::size_t field = 4;
    const auto start = bytes_of("....IDAT");
    strip.encoded.assign(start.begin(), start.end());
    deflater_.append_piece(std::as_bytes(std::span{filtered_}), strip.encoded);
    const std::size_t length = strip.encoded.size() - start.size();
    strip.encoded.resize(strip.encoded.size() + field);
    auto* chunk = reinterpret_cast<png_bytep>(strip.encoded.data());
    png_save_uint_32(chunk, length);
    png_save_uint_32(chunk + start.size() + length, crc32_gzip_refl(0, chunk + field, field + length));
  }

private:
  void filter(const Chunk& strip) {
    const std::size_t step = format_.pixel_bytes(), row_bytes = strip.region.width * step;
    filtered_.resize(strip.region.height * (1 + row_bytes));
    for (std::int64_t y = 0; y < strip.region.height; ++y) {
      const auto* from = reinterpret_cast<const std::uint8_t*>(&strip.plain[y * row_bytes]);
      auto* to = &filtered_[y * (1 + row_bytes)];
      *to++ = PNG_FILTER_VALUE_SUB;
      std::copy_n(from, step, to);
      for (std::size_t i = step; i < row_bytes; ++i) to[i] = from[i] - from[i - step];
      if (std::endian::native == std::endian::little)
        swap_bytes(std::as_writable_bytes(std::span{to, row_bytes}), size_of(format_.type));
    }
  }

  Format format_;
  std::vector<std::uint8_t> filtered_;
  Deflater deflater_;
};

/// The strips' chunks join into one stream, between a chunk with zlib's header and one with its checksum.
class PngWriter final : public Writer {
public:
  explicit PngWriter(const SaveRequest& request)
      : file_(request.sink),
        encoder_(*file_),
        strips_(request.levels, strips_of(request.levels.front()), PngStripEncoder{request.levels.front().format},
                [this](const Chunk& strip) { store(strip); }) {
    const ImageInfo& image = request.levels.front();
    if (image.bounds.width * image.format.pixel_bytes() > PNG_UINT_31_MAX / 2)
      throw Error("the image is too wide for PNG");
    write_png_header(encoder_, image);
    constexpr std::string_view zlib_header{"\x78\x01"};
    encoder_.write_chunk("IDAT", bytes_of(zlib_header));
  }

  void write(std::size_t level, const ConstPixels& band) override { strips_.write(level, band); }

  void finish() override {
    strips_.finish();
    std::array<std::byte, sizeof Deflater::last_block + sizeof checksum_> trailer{};
    std::ranges::copy(Deflater::last_block, trailer.begin());
    png_save_uint_32(reinterpret_cast<png_bytep>(&trailer[sizeof Deflater::last_block]), checksum_);
    encoder_.write_chunk("IDAT", trailer);
    encoder_.write_chunk("IEND", {});
  }

private:
  void store(const Chunk& strip) {
    file_->append(strip.encoded);
    const auto filtered_bytes = static_cast<z_off_t>(strip.plain.size() + strip.region.height);
    checksum_ = adler32_combine(checksum_, strip.checksum, filtered_bytes);
  }

  std::shared_ptr<ByteSink> file_;
  PngEncoder encoder_;
  std::uint32_t checksum_ = 1;
  ChunkedWriter strips_;
};

}  // namespace

std::unique_ptr<Writer> create_png(const SaveRequest& request) { return std::make_unique<PngWriter>(request); }

}  // namespace kiln::io
