#include "formats/raw/params.hpp"
#include "ops/io/source.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/formats/primaries.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>

namespace kiln::io {
namespace {

enum class RawSpace : std::uint8_t { camera, srgb, adobish, wide_gamut, prophoto };

std::shared_ptr<const ColourSpace> colour_space_of(RawSpace space) {
  constexpr Chromaticities wide_gamut{0.3457, 0.3585, 0.7347, 0.2653, 0.1152, 0.8264, 0.1566, 0.0177};
  constexpr float wide_gamut_gamma = 2.2f;
  if (space == RawSpace::adobish) return named_space("Adobish");
  if (space == RawSpace::prophoto) return named_space("ProPhoto");
  if (space == RawSpace::wide_gamut) return space_of(wide_gamut, ToneCurve::power(wide_gamut_gamma), "Wide Gamut RGB");
  return nullptr;
}

struct RawLoad {
  static constexpr OpInfo info{
      .name = "raw-load",
      .summary = "Reads a camera's raw file as 16 bits of linear light, without brightening it or turning it upright.",
      .input = Pad::absent,
      .opencl = false};
  static constexpr Param params[]{
      {.name = "path", .type = ParamType::path, .example = "photo.dng", .doc = "The file."},
      uri_param,
      {.name = "image-num",
       .type = ParamType::integer,
       .initial = 0,
       .min = 0,
       .example = 1,
       .doc = "Which exposure to read, from 0, of a file that has several."},
      {.name = "color-space",
       .type = ParamType::choice,
       .initial = "camera",
       .choices = "camera srgb adobish wide-gamut prophoto",
       .example = "srgb",
       .doc = "The space to convert to. With camera, the sensor's own red, green and blue are taken for sRGB's."},
      {.name = "quality",
       .type = ParamType::integer,
       .initial = 10,
       .example = 2,
       .doc = "The demosaicing: 0 is linear, 1 VNG, 2 PPG, 4 DCB, 11 DHT, 12 AAHD, and any other number AHD."},
  };

  static Wire expand(Expansion& node) {
    const Params& own = node.params();
    const auto space = own.choice<RawSpace>("color-space");
    auto settings = source_settings(own);
    settings.push_back({"page", own.integer("image-num")});
    settings.push_back({"orient", false});
    settings.push_back({"brightness", 1});
    settings.push_back({"camera-matrix", space != RawSpace::camera});
    const auto* const number = std::ranges::find(demosaic_numbers, own.integer("quality"));
    if (number != demosaic_numbers.end()) {
      settings.push_back({"demosaic", words_of(demosaic_param.choices).at(number - demosaic_numbers.begin())});
    }
    const Wire image = node.add("load", {}, settings);
    return node.add_copy(image, {.type = SampleType::u16, .space = colour_space_of(space)}, image.bounds());
  }
};

const RegisterOp<RawLoad> raw_load_op;

}  // namespace
}  // namespace kiln::io
