#include "formats/heif/boxes.hpp"

#include <kiln/engine/module.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/loss.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

/// AVIF has at most 12 bits, which would round the numbers of 16-bit data. So data gets words only when a type
/// or `lossless` is asked for, and the writer then refuses any that it would change.
Format avif_format(const Format& wanted, const Params& save) {
  const bool is_asked = save.has("type") || (save.has("lossless") && save.boolean("lossless"));
  const bool is_deep = size_of(wanted.type) > 1 && (!wanted.is_data() || is_asked);
  return {.colours = wanted.colours,
          .alpha = wanted.has_alpha() ? Alpha::straight : Alpha::none,
          .light = wanted.is_data() ? Light::data : Light::encoded,
          .type = is_deep ? SampleType::u16 : SampleType::u8,
          .space = wanted.space};
}

const FileFormat& avif_codec() { return format_in({.name = "avif", .package = "libavif-dev"}, "AVIF"); }

/// AV1 looks good at a far lower quality than JPEG. This is the default of avifenc.
constexpr Param avif_quality_param = [] {
  Param quality = quality_param;
  quality.initial = 60;
  return quality;
}();

constexpr Param avif_load_params[]{
    {.name = "verify",
     .type = ParamType::boolean,
     .initial = "true",
     .example = "false",
     .doc = "For AVIF: false decodes the same pixels far more quickly, but finds less of the damage in a file.",
     .advisory = true}};
constexpr Param avif_save_params[]{avif_quality_param, effort_param};

const RegisterFileFormat avif{{
    .name = "AVIF",
    .extensions = ".avif",
    .recognises = [](std::span<const std::byte> start) { return heif::has_brand(text_of(start), heif::avif_brands); },
    .open = [](const LoadRequest& request) { return avif_codec().open(request); },
    .stored_format = avif_format,
    .create = [](const SaveRequest& request) { return avif_codec().create(request); },
    .holds_metadata = {.exif = true, .xmp = true},
    .is_lossy = asks_for_loss,
    .load_params = avif_load_params,
    .save_params = avif_save_params,
    .codec = avif_codec,
}};

}  // namespace
}  // namespace kiln::io
