#include "formats/png/png.hpp"
#include "formats/png/text.hpp"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <zlib.h>
#include <kiln/engine/parallel.hpp>
#include <kiln/formats/bytes.hpp>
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

/// Rows that are compressed on their own. Each ends at a byte with nothing to remember, so strips can be joined.
class PngStrip {
public:
  std::size_t size() const { return filtered_.size(); }

  /// Adds a row under the Sub filter, which stores each byte less that of the pixel before.
  void add_row(std::span<const std::byte> row, const Format& format) {
    const auto start = filtered_.size();
    filtered_.resize(start + 1 + row.size());
    filtered_[start] = PNG_FILTER_VALUE_SUB;
    const auto* from = reinterpret_cast<const std::uint8_t*>(row.data());
    auto* to = &filtered_[start + 1];
    const auto step = format.pixel_bytes();
    std::copy_n(from, step, to);
    for (std::size_t i = step; i < row.size(); ++i) to[i] = from[i] - from[i - step];
    if (std::endian::native == std::endian::little)
      swap_bytes(std::as_writable_bytes(std::span{to, row.size()}), size_of(format.type));
  }

  void compress() {
    // Enough for stored blocks, to which ISA-L falls back when it cannot do better.
    compressed_.resize(filtered_.size() + filtered_.size() / 1024 + 1024);
    workspace_.resize(ISAL_DEF_LVL1_DEFAULT);
    const auto stream = std::make_unique_for_overwrite<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->next_in = filtered_.data();
    stream->avail_in = filtered_.size();
    stream->next_out = compressed_.data();
    stream->avail_out = compressed_.size();
    stream->level = 1;
    stream->level_buf = workspace_.data();
    stream->level_buf_size = workspace_.size();
    stream->flush = FULL_FLUSH;
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error("cannot compress the PNG's pixels");
    compressed_size_ = stream->total_out;
    checksum_ = isal_adler32(1, filtered_.data(), filtered_.size());
  }

  /// Writes the compressed rows, adds them to the running checksum, and empties the strip.
  void flush(const PngEncoder& file, std::uint32_t& checksum) {
    file.write_chunk("IDAT", std::as_bytes(std::span{compressed_}.first(compressed_size_)));
    checksum = adler32_combine(checksum, checksum_, static_cast<z_off_t>(filtered_.size()));
    filtered_.clear();
  }

private:
  std::vector<std::uint8_t> filtered_, compressed_, workspace_;
  std::size_t compressed_size_ = 0;
  std::uint32_t checksum_ = 1;
};

/// Strips depend on the image alone, so the file is the same for any tiling and number of threads.
class PngWriter final : public Writer {
public:
  explicit PngWriter(const SaveRequest& request) : file_(request.sink), encoder_(*file_) {
    const ImageInfo& image = request.levels.front();
    if (image.bounds.width * image.format.pixel_bytes() > PNG_UINT_31_MAX / 2)
      throw Error("the image is too wide for PNG");
    write_png_header(encoder_, image);
    constexpr std::string_view zlib_header{"\x78\x01"};
    encoder_.write_chunk("IDAT", bytes_of(zlib_header));
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      strips_[full_].add_row({band.row(y, band.region.z), band.row_bytes()}, band.format);
      if (strips_[full_].size() >= strip_bytes && ++full_ == strips_.size()) flush();
    }
  }

  void finish() override {
    if (strips_[full_].size() > 0) ++full_;
    flush();
    // An empty final block, and then the checksum.
    std::array<png_byte, 6> trailer{0x03, 0x00};
    png_save_uint_32(&trailer[2], checksum_);
    encoder_.write_chunk("IDAT", std::as_bytes(std::span{trailer}));
    encoder_.write_chunk("IEND", {});
    strips_.clear();
  }

private:
  static constexpr std::size_t strip_bytes = std::size_t{1} << 18, strips_at_once = 16;

  void flush() {
    parallel_for(full_, [&](std::size_t i) { strips_[i].compress(); });
    for (auto& strip : std::span{strips_}.first(full_)) strip.flush(encoder_, checksum_);
    full_ = 0;
  }

  std::shared_ptr<ByteSink> file_;
  PngEncoder encoder_;
  std::vector<PngStrip> strips_{strips_at_once};
  std::size_t full_ = 0;
  std::uint32_t checksum_ = 1;
};

}  // namespace

std::unique_ptr<Writer> create_png(const SaveRequest& request) { return std::make_unique<PngWriter>(request); }

}  // namespace kiln::io
