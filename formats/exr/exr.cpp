#include "formats/exr/params.hpp"

#include <kiln/engine/module.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

/// Halves tell all 8-bit values apart, but not all 16-bit ones.
Format exr_format(const Format& wanted, const Params& /*save*/) {
  Format stored = wanted.working(Light::linear, Alpha::premultiplied);
  if (wanted.type == SampleType::f16 || size_of(wanted.type) == 1) stored.type = SampleType::f16;
  if (wanted.type == SampleType::u32 && wanted.is_data()) stored.type = SampleType::u32;
  return stored;
}

const FileFormat& exr_codec() { return format_in({.name = "exr", .package = "libopenexr-dev"}, "OpenEXR"); }

constexpr Param exr_save_params[]{compression_param("none deflate packbits piz", "deflate"), tile_param};

const RegisterFileFormat exr{{
    .name = "OpenEXR",
    .extensions = ".exr",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("v/1\x01"); },
    .open = [](const LoadRequest& request) { return exr_codec().open(request); },
    .stored_format = exr_format,
    .create = [](const SaveRequest& request) { return exr_codec().create(request); },
    .holds_levels = true,
    .holds_display_window = true,
    .holds_metadata = {.text = true},
    .save_params = exr_save_params,
    .codec = exr_codec,
}};

}  // namespace
}  // namespace kiln::io
