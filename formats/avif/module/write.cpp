#include "formats/avif/module/module.hpp"
#include "formats/heif/description.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/code_points.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/loss.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/owned.hpp>
#include <kiln/formats/pixel_aspect.hpp>
#include <kiln/formats/whole_image.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace kiln::io {
namespace {

/// Above this quality, chroma keeps its resolution, as in JPEG, and deep images get 12 bits rather than 10.
constexpr std::int64_t highest_ordinary_quality = 90;

/// The speed of avifenc is 10 less the effort, and this gives its default.
constexpr std::int64_t usual_effort = 4;

using AvifImage = Owned<avifImage, avifImageDestroy>;

void check_encoding(avifResult result, const char* cause = "") {
  if (result == AVIF_RESULT_OK) return;
  if (result == AVIF_RESULT_OUT_OF_MEMORY) throw std::bad_alloc{};
  throw Error(fmt::format("libavif cannot encode the image ({})", *cause != 0 ? cause : avifResultToString(result)));
}

/// The scale of avifenc and of libheif, which libvips uses. At 100 it loses nothing.
int quantiser_for(std::int64_t quality) {
  return static_cast<int>(((100 - quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100);
}

/// How often a side is halved to make the tiles that threads share. It does not depend on their number.
int halvings_of(std::int64_t side) {
  constexpr std::int64_t least_tile = 512, most_tiles = 8;
  const auto tiles = static_cast<std::uint64_t>(std::clamp<std::int64_t>(side / least_tile, 1, most_tiles));
  return std::countr_zero(std::bit_floor(tiles));
}

std::uint16_t rescaled(std::uint32_t sample, std::uint32_t from_largest, std::uint32_t to_largest) {
  return static_cast<std::uint16_t>((sample * to_largest + from_largest / 2) / from_largest);
}

/// Whether the words are samples of this many bits that were stretched to 16, as those of a deep AVIF file are.
bool fit_in(std::span<const std::uint16_t> words, int bits) {
  const std::uint32_t largest = (1U << bits) - 1;
  return std::ranges::all_of(words, [&](std::uint16_t word) {
    return rescaled(rescaled(word, UINT16_MAX, largest), largest, UINT16_MAX) == word;
  });
}

/// Copies one channel of interleaved pixels.
void fill_plane(const ConstPixels& pixels, int channel, std::uint8_t* plane, std::size_t row_stride) {
  const std::size_t size = size_of(pixels.format.type), step = pixels.format.pixel_bytes();
  for (std::int64_t y = 0; y < pixels.region.height; ++y) {
    const auto* from = reinterpret_cast<const std::uint8_t*>(pixels.row(y)) + channel * size;
    std::uint8_t* to = plane + y * row_stride;
    for (std::int64_t x = 0; x < pixels.region.width; ++x) std::copy_n(from + x * step, size, to + x * size);
  }
}

/// Gives a block of the image its bytes. libavif's setters return nothing before its release 1.0.
template <class Setter>
void set_block(avifImage& image, const Setter& set, const avifRWData& block, std::span<const std::byte> bytes) {
  static_cast<void>(set(&image, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
  if (block.size != bytes.size()) throw std::bad_alloc{};
}

class AvifWriter final : public WholeImageWriter {
public:
  explicit AvifWriter(const SaveRequest& request)
      : WholeImageWriter(request.levels.front()),
        file_(request.sink),
        is_lossless_(is_saved_lossless(request.params, image(), avif_lossless_key)),
        must_be_exact_(is_lossless_ && (request.params.has("lossless") || image().format.is_data())),
        quality_(is_lossless_ ? 100 : request.params.integer("quality")),
        effort_(request.params.has("effort") ? request.params.integer("effort") : usual_effort) {
    if (!has_libaom(AVIF_CODEC_FLAG_CAN_ENCODE)) throw Error("writing AVIF needs a libavif that is built with libaom");
    const Region& bounds = image().bounds;
    if (std::max(bounds.width, bounds.height) > AVIF_DEFAULT_IMAGE_DIMENSION_LIMIT ||
        bounds.pixels() > heif::most_pixels) {
      throw Error(fmt::format("AVIF readers take at most {} pixels a side and {} in all, and the image is {}",
                              AVIF_DEFAULT_IMAGE_DIMENSION_LIMIT, heif::most_pixels, to_string(bounds)));
    }
  }

private:
  void encode(std::vector<std::byte> pixels) override {
    const AvifImage planes = planes_of(std::move(pixels));
    add_colour_space(*planes);
    add_metadata(*planes);
    // libavif cannot be stopped once it has begun.
    throw_if_cancelled();
    compress(*planes);
    if (const auto mark = mark_for(image(), false); !mark.empty()) {
      file_->append(bytes_of(heif::box(mark_keyword, mark)));
    }
  }

  /// Rounds words to the bits that the file is to have, and returns how many those are.
  int narrow(std::span<std::uint16_t> words) const {
    constexpr int deep = 10, deepest = 12;
    const int bits = (is_lossless_ ? fit_in(words, deep) : quality_ <= highest_ordinary_quality) ? deep : deepest;
    if (must_be_exact_ && !fit_in(words, bits)) {
      throw Error("AVIF has at most 12 bits, so it cannot hold these 16-bit samples exactly; save as PNG or TIFF");
    }
    for (std::uint16_t& word : words) word = rescaled(word, UINT16_MAX, (1U << bits) - 1);
    return bits;
  }

  AvifImage planes_of(std::vector<std::byte> bytes) const {
    const Format& format = image().format;
    const bool is_deep = format.type == SampleType::u16;
    const int bits = is_deep ? narrow({reinterpret_cast<std::uint16_t*>(bytes.data()), bytes.size() / 2}) : 8;
    const bool is_grey = format.channels() < 3, is_rgb = !is_grey && (is_lossless_ || format.is_data());
    const avifPixelFormat sampling =
        is_rgb || quality_ > highest_ordinary_quality ? AVIF_PIXEL_FORMAT_YUV444 : AVIF_PIXEL_FORMAT_YUV420;
    const auto pixels = Pixels::picture(bytes.data(), image().bounds.width, image().bounds.height, format);
    AvifImage planes{allocated(avifImageCreate(pixels.region.width, pixels.region.height, bits,
                                               is_grey ? AVIF_PIXEL_FORMAT_YUV400 : sampling))};
    planes->yuvRange = AVIF_RANGE_FULL;
    planes->matrixCoefficients = is_rgb ? heif::Coding::identity_matrix : heif::Coding::bt601_matrix;
    if (is_grey || is_rgb) {
      copy_channels(pixels, *planes);
    } else {
      convert_channels(pixels, *planes);
    }
    return planes;
  }

  static void copy_channels(const ConstPixels& pixels, avifImage& planes) {
    const int channels = pixels.format.channels(), colours = channels < 3 ? 1 : 3;
    check_encoding(avifImageAllocatePlanes(&planes, channels > colours ? AVIF_PLANES_ALL : AVIF_PLANES_YUV));
    // The planes hold green, blue and red.
    for (int plane = 0; plane < colours; ++plane) {
      fill_plane(pixels, (plane + 1) % colours, planes.yuvPlanes[plane], planes.yuvRowBytes[plane]);
    }
    if (channels > colours) fill_plane(pixels, colours, planes.alphaPlane, planes.alphaRowBytes);
  }

  static void convert_channels(const Pixels& pixels, avifImage& planes) {
    avifRGBImage rgb{};
    avifRGBImageSetDefaults(&rgb, &planes);
    rgb.format = pixels.format.has_alpha() ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    // libyuv rounds coarsely, and saves little beside the time of the encoder.
    rgb.avoidLibYUV = AVIF_TRUE;
    rgb.pixels = reinterpret_cast<std::uint8_t*>(pixels.data);
    rgb.rowBytes = static_cast<std::uint32_t>(pixels.row_stride);
    check_encoding(avifImageRGBToYUV(&planes, &rgb));
  }

  /// A profile is saved as it came. Code points serve only for sRGB's curve, since viewers disagree about the others.
  void add_colour_space(avifImage& planes) const {
    const Format& format = image().format;
    if (format.is_data()) return;
    const auto codes = format.colour_space().icc.empty() ? code_points_of(format) : std::nullopt;
    if (codes && codes->transfer == CodePoints::srgb_curve) {
      planes.colorPrimaries = codes->primaries;
      planes.transferCharacteristics = codes->transfer;
    } else {
      set_block(planes, avifImageSetProfileICC, planes.icc, profile_of(format));
    }
  }

  void add_metadata(avifImage& planes) const {
    const Metadata& metadata = image().metadata;
    if (metadata.exif) set_block(planes, avifImageSetMetadataExif, planes.exif, *metadata.exif);
    if (metadata.xmp) set_block(planes, avifImageSetMetadataXMP, planes.xmp, *metadata.xmp);
    const auto [across, down] = densities_of_aspect(pixel_aspect_of(metadata));
    planes.transformFlags = across == down ? AVIF_TRANSFORM_NONE : AVIF_TRANSFORM_PASP;
    planes.pasp = {.hSpacing = down, .vSpacing = across};
  }

  void compress(const avifImage& planes) const {
    const Owned<avifEncoder, avifEncoderDestroy> encoder{allocated(avifEncoderCreate())};
    encoder->codecChoice = AVIF_CODEC_CHOICE_AOM;
    encoder->speed = AVIF_SPEED_FASTEST - static_cast<int>(effort_);
    encoder->minQuantizer = encoder->maxQuantizer = quantiser_for(quality_);
    encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
    encoder->maxThreads = thread_count();
    encoder->tileColsLog2 = halvings_of(planes.width);
    encoder->tileRowsLog2 = halvings_of(planes.height);
    // When threads share the rows of a tile, libaom writes other bytes than with one thread.
    static_cast<void>(avifEncoderSetCodecSpecificOption(encoder.get(), "row-mt", "0"));

    avifRWData bytes{};
    const Owned<avifRWData, avifRWDataFree> owner{&bytes};
    check_encoding(avifEncoderWrite(encoder.get(), &planes, &bytes), encoder->diag.error);
    file_->append(std::as_bytes(std::span{bytes.data, bytes.size}));
  }

  std::shared_ptr<ByteSink> file_;
  bool is_lossless_, must_be_exact_;
  std::int64_t quality_, effort_;
};

}  // namespace

std::unique_ptr<Writer> create_avif(const SaveRequest& request) { return std::make_unique<AvifWriter>(request); }

}  // namespace kiln::io
