#include "formats/tiff/tiff.hpp"

#include "formats/bilevel.hpp"
#include "formats/tiff/page_tags.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

bool is_tiff(std::span<const std::byte> start) {
  using namespace std::string_view_literals;
  const auto magic = text_of(start).substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

bool is_lossy_tiff(const Params& save) { return save.text("compression") == "jpeg"; }

Format tiff_format(const Format& wanted, const Params& save) {
  if (can_be_calibrated(wanted, save)) return wanted;
  Format stored = wanted;
  stored.scale = 1;
  stored.offset = 0;
  if (is_lossy_tiff(save)) {
    stored.type = SampleType::u8;
    if (!stored.is_data()) stored.light = Light::encoded;
  }
  return stored;
}

constexpr Param tiff_load_params[]{axes_param};
constexpr Param tiff_save_params[]{compression_param("none deflate lzw zstd packbits jpeg group4", "none"),
                                   quality_param, bitdepth_param};

const RegisterFileFormat tiff{{
    .name = "TIFF",
    .extensions = ".tif .tiff .btf",
    .recognises = is_tiff,
    .open = open_tiff,
    .stored_format = tiff_format,
    .create = create_tiff,
    .holds_volumes = true,
    .holds_levels = true,
    .holds_cmyk = true,
    .holds_lab = true,
    .guesses_alpha = true,
    .is_lossy = is_lossy_tiff,
    .load_params = tiff_load_params,
    .save_params = tiff_save_params,
}};

}  // namespace
}  // namespace kiln::io
