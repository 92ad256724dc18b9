#include "formats/jxl/module/colour.hpp"
#include "formats/jxl/module/module.hpp"
#include "formats/jxl/module/pixels.hpp"
#include "formats/jxl/module/runner.hpp"

#include <fmt/format.h>
#include <jxl/encode_cxx.h>
#include <jxl/version.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/loss.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/whole_image.hpp>
#include <kiln/support/half.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <new>

namespace kiln::io {
namespace {

constexpr double usual_nits = 255;

bool is_lossless_jxl(const Params& save, const ImageInfo& image) {
  // The last of two or four channels is stored as alpha, which in a lossy file holds only 0 to 1.
  const Format& format = image.format;
  if (format.is_data() && !is_integer(format.type) && format.colours % 2 == 0) return true;
  return is_saved_lossless(save, image, jxl_lossless_key);
}

/// The visible difference that the encoder aims at, as cjxl derives it from its quality. At 90 it is just noticeable.
float distance_for(double quality) {
  if (quality >= 30) return static_cast<float>(0.1 + 0.09 * (100 - quality));
  return static_cast<float>(53.0 / 3000 * quality * quality - 23.0 / 20 * quality + 25);
}

std::int64_t effort_for(const Params& save, const Region& bounds) {
  constexpr std::int64_t usual = 7, shortest_judged_side = 16;
  const std::int64_t effort = save.has("effort") ? save.integer("effort") : usual;
  // At higher efforts libjxl judges its own result. It sees no fault in a narrow image, and so drops all detail.
  return std::min(bounds.width, bounds.height) < shortest_judged_side ? std::min(effort, usual) : effort;
}

/// The luminance of white, in nits.
double intensity_target_of(const Metadata& metadata) {
  const auto nits = metadata.extra.find(jxl_intensity_key);
  return nits == metadata.extra.end() ? usual_nits : read_number(nits->second).value_or(usual_nits);
}

template <class Sample>
std::span<const Sample> samples_in(std::span<const std::byte> pixels) {
  return {reinterpret_cast<const Sample*>(pixels.data()), pixels.size() / sizeof(Sample)};
}

/// libjxl 0.7 changes halves that are not finite, and the upper half of the subnormal ones.
bool survives_as_half(std::uint16_t bits) {
  constexpr int first_large_subnormal = 0x200, first_normal = 0x400, infinity = 0x7c00;
  const int magnitude = bits & 0x7fff;
  return magnitude < first_large_subnormal || (magnitude >= first_normal && magnitude < infinity);
}

std::vector<std::byte> widened_to_floats(std::span<const std::byte> halves) {
  std::vector<std::byte> floats(2 * halves.size());
  std::ranges::transform(samples_in<std::uint16_t>(halves), reinterpret_cast<float*>(floats.data()), half_to_float);
  return floats;
}

/// The lossy encoder aborts on floats that are huge or not finite.
void refuse_extremes(std::span<const std::byte> pixels, SampleType type, double nits) {
  constexpr double largest_half = 65504;
  const double most = largest_half * usual_nits / std::max(nits, usual_nits);
  const auto check = [&](float value) {
    if (std::abs(value) <= most) return;
    throw Error(
        fmt::format("lossy JPEG XL holds values up to {:.0f}, and the image has {}; use --lossless", most, value));
  };
  if (type == SampleType::f32) std::ranges::for_each(samples_in<float>(pixels), check);
  if (type == SampleType::f16) std::ranges::for_each(samples_in<std::uint16_t>(pixels), check, half_to_float);
}

std::uint32_t bits_of(SampleType type) { return 8 * size_of(type); }

std::uint32_t exponent_bits_of(SampleType type) {
  if (is_integer(type)) return 0;
  return type == SampleType::f16 ? 5 : 8;
}

constexpr JXL_BOOL jxl_bool(bool truth) { return truth ? JXL_TRUE : JXL_FALSE; }

class JxlWriter final : public WholeImageWriter {
public:
  explicit JxlWriter(const SaveRequest& request)
      : WholeImageWriter(request.levels.front()),
        file_(request.sink),
        format_(as_colour(image().format)),
        is_lossless_(is_lossless_jxl(request.params, image())),
        distance_(distance_for(request.params.integer("quality"))),
        effort_(effort_for(request.params, image().bounds)),
        nits_(intensity_target_of(image().metadata)) {
    // libjxl 0.7 was measured to take 50 to 70 bytes for a pixel of RGB.
    constexpr double bytes_per_pixel = 70;
    require_memory_for_jxl(image().bounds, bytes_per_pixel);
  }

private:
  static void check(JxlEncoderStatus status) {
    if (status != JXL_ENC_SUCCESS) throw Error("libjxl cannot encode the image");
  }

  void encode(std::vector<std::byte> pixels) override {
    if (!is_lossless_) {
      refuse_extremes(pixels, format_.type, nits_);
    } else if (format_.type == SampleType::f16 &&
               !std::ranges::all_of(samples_in<std::uint16_t>(pixels), survives_as_half)) {
      pixels = widened_to_floats(pixels);
      format_.type = SampleType::f32;
    }
    const JxlEncoderPtr encoder = JxlEncoderMake(nullptr);
    if (!encoder) throw std::bad_alloc{};
    check(JxlEncoderSetParallelRunner(encoder.get(), run_on_engine_threads, nullptr));
    describe_samples(encoder.get());
    describe_colour(encoder.get());
    add_boxes(encoder.get());
    const JxlPixelFormat layout = jxl_pixel_format(format_);
    check(JxlEncoderAddImageFrame(frame_settings(encoder.get()), &layout, pixels.data(), pixels.size()));
    // libjxl has made a copy.
    pixels = std::vector<std::byte>{};
    if (format_.alpha == Alpha::premultiplied) declare_premultiplied(encoder.get());
    JxlEncoderCloseInput(encoder.get());
    throw_if_cancelled();
    write_output(encoder.get());
  }

  /// The lossy encoder takes the bits of a float alpha for an integer, and a small error there can make it infinite.
  SampleType alpha_type() const { return is_lossless_ || is_integer(format_.type) ? format_.type : SampleType::u16; }

  void describe_samples(JxlEncoder* encoder) const {
    JxlBasicInfo basics{};
    JxlEncoderInitBasicInfo(&basics);
    basics.xsize = image().bounds.width;
    basics.ysize = image().bounds.height;
    basics.num_color_channels = format_.colours;
    basics.bits_per_sample = bits_of(format_.type);
    basics.exponent_bits_per_sample = exponent_bits_of(format_.type);
    basics.uses_original_profile = jxl_bool(is_lossless_);
    basics.intensity_target = static_cast<float>(nits_);
    if (format_.has_alpha()) {
      basics.num_extra_channels = 1;
      basics.alpha_bits = bits_of(alpha_type());
      basics.alpha_exponent_bits = exponent_bits_of(alpha_type());
    }
    check(JxlEncoderSetBasicInfo(encoder, &basics));
  }

  /// This follows the pixels, since libjxl 0.7 aborts if it is given pixels for a premultiplied channel.
  void declare_premultiplied(JxlEncoder* encoder) const {
    JxlExtraChannelInfo alpha{};
    JxlEncoderInitExtraChannelInfo(JXL_CHANNEL_ALPHA, &alpha);
    alpha.bits_per_sample = bits_of(alpha_type());
    alpha.exponent_bits_per_sample = exponent_bits_of(alpha_type());
    alpha.alpha_premultiplied = JXL_TRUE;
    check(JxlEncoderSetExtraChannelInfo(encoder, 0, &alpha));
  }

  /// A profile that the image came with is saved again.
  void describe_colour(JxlEncoder* encoder) const {
    const std::optional<JxlColorEncoding> encoding = jxl_encoding_of(format_);
    if (encoding && format_.colour_space().icc.empty()) return check(JxlEncoderSetColorEncoding(encoder, &*encoding));
    const std::vector<std::byte> icc = profile_of(format_);
    check(JxlEncoderSetICCProfile(encoder, reinterpret_cast<const std::uint8_t*>(icc.data()), icc.size()));
  }

  /// They are not compressed, so that any program can read them. A file that has none needs no container.
  void add_boxes(JxlEncoder* encoder) const {
    ImageInfo stored = image();
    stored.format.type = format_.type;
    const Metadata& metadata = stored.metadata;
    const std::string mark = mark_for(stored, false);
    if (!metadata.exif && !metadata.xmp && mark.empty()) return;
    check(JxlEncoderUseBoxes(encoder));
    const auto add = [&](const char* type, std::string_view bytes) {
      check(JxlEncoderAddBox(encoder, type, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                             JXL_FALSE));
    };
    // EXIF starts with the offset of its TIFF header.
    if (metadata.exif) add("Exif", std::string(4, '\0').append(text_of(*metadata.exif)));
    if (metadata.xmp) add("xml ", text_of(*metadata.xmp));
    if (!mark.empty()) add(mark_keyword, mark);
  }

  JxlEncoderFrameSettings* frame_settings(JxlEncoder* encoder) const {
    JxlEncoderFrameSettings* settings = JxlEncoderFrameSettingsCreate(encoder, nullptr);
    check(JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT, effort_));
    check(JxlEncoderSetFrameDistance(settings, is_lossless_ ? 0 : distance_));
    check(JxlEncoderSetFrameLossless(settings, jxl_bool(is_lossless_)));
    if (is_lossless_ || image().format.is_data()) {
      check(JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_KEEP_INVISIBLE, 1));
    }
    if (!is_lossless_ && format_.has_alpha()) keep_alpha_exact(settings);
    return settings;
  }

  void keep_alpha_exact(JxlEncoderFrameSettings* settings) const {
#if JPEGXL_NUMERIC_VERSION < JPEGXL_COMPUTE_NUMERIC_VERSION(0, 9, 0)
    // This rounds alpha to a step that grows with the distance, so it helps only while that step is 1.
    if (format_.type != SampleType::u8 || distance_ > 1) return;
    check(JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_RESPONSIVE, 0));
#else
    check(JxlEncoderSetExtraChannelDistance(settings, 0, 0));
#endif
  }

  void write_output(JxlEncoder* encoder) const {
    constexpr std::size_t piece_bytes = 1 << 20;
    std::vector<std::uint8_t> piece(piece_bytes);
    for (JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT; status != JXL_ENC_SUCCESS;) {
      std::uint8_t* end = piece.data();
      std::size_t room = piece.size();
      status = JxlEncoderProcessOutput(encoder, &end, &room);
      if (status != JXL_ENC_NEED_MORE_OUTPUT) check(status);
      file_->append(std::as_bytes(std::span{piece.data(), end}));
    }
  }

  std::shared_ptr<ByteSink> file_;
  /// The image's format as the file declares it. Data passes for colour.
  Format format_;
  bool is_lossless_;
  float distance_;
  std::int64_t effort_;
  double nits_;
};

}  // namespace

std::unique_ptr<Writer> create_jxl(const SaveRequest& request) { return std::make_unique<JxlWriter>(request); }

}  // namespace kiln::io
