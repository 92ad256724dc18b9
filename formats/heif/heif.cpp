#include "formats/heif/boxes.hpp"

#include <kiln/engine/module.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

/// `mif1` and `msf1` stand for HEIF with any codec, so AVIF files claim them too.
bool is_heic(std::span<const std::byte> start) {
  return heif::has_brand(text_of(start), "heic heix heim heis hevc hevx mif1 msf1") &&
         !heif::has_brand(text_of(start), heif::avif_brands);
}

const FileFormat& heic_codec() { return format_in({.name = "heif", .package = "libheif-dev"}, "HEIC"); }

constexpr Param heic_load_params[]{thumbnail_param};

const RegisterFileFormat heic{{
    .name = "HEIC",
    .extensions = ".heic .heif .hif",
    .recognises = is_heic,
    .open = [](const LoadRequest& request) { return heic_codec().open(request); },
    .load_params = heic_load_params,
    .codec = heic_codec,
}};

}  // namespace
}  // namespace kiln::io
