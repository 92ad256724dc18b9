#include "formats/tiff/tiff.hpp"

#include "formats/file.hpp"
#include "formats/tiff/page_tags.hpp"

namespace kiln::io {
namespace {

bool is_tiff(std::span<const std::byte> start) {
  using namespace std::string_view_literals;
  const auto magic = text_of(start).substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

bool is_lossy_tiff(const Params& save) { return save.text("compression") == "jpeg"; }

Format tiff_format(const Format& wanted, const Params& save) {
  if (save.text("compression") == "piz") throw Error("compression=piz is for OpenEXR; TIFF takes any of the others");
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

const RegisterFileFormat tiff{{
    .name = "TIFF",
    .extensions = ".tif .tiff .btf",
    .recognises = is_tiff,
    .open = open_tiff,
    .stored_format = tiff_format,
    .create = create_tiff,
    .holds_volumes = true,
    .holds_levels = true,
    .colour_models = "cmyk lab",
    .is_lossy = is_lossy_tiff,
    .options = "compression exif xmp iptc text map",
}};

}  // namespace
}  // namespace kiln::io
