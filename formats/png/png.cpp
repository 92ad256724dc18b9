#include "formats/png/png.hpp"

#include "formats/bilevel.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/palette.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

Format png_format(const Format& wanted, const Params& save) {
  if (wants_png_palette(save)) return palette_format(wanted);
  const auto type = size_of(wanted.type) == 1 ? SampleType::u8 : SampleType::u16;
  return {.colours = wanted.colours,
          .alpha = wanted.has_alpha() ? Alpha::straight : Alpha::none,
          .light = wanted.is_data() ? Light::data : Light::encoded,
          .type = type,
          .space = wanted.space};
}

constexpr Param png_save_params[]{
    compression_param("deflate", "deflate"),
    bitdepth_param,
    {.name = "palette",
     .type = ParamType::boolean,
     .example = "true",
     .doc = "Whether a PNG file has a palette. By default it has one with `colors`, or as a copy of a file with one."},
    colors_param,
    dither_param,
};

const RegisterFileFormat png{{
    .name = "PNG",
    .extensions = ".png",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("\x89PNG"); },
    .open = open_png,
    .stored_format = png_format,
    .create = create_png,
    .holds_metadata = {.exif = true, .xmp = true, .iptc = true, .text = true},
    .save_params = png_save_params,
}};

}  // namespace
}  // namespace kiln::io
