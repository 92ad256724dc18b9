#include <kiln/engine/module.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/palette.hpp>

namespace kiln::io {
namespace {

bool is_gif(std::span<const std::byte> start) {
  return text_of(start).starts_with("GIF87a") || text_of(start).starts_with("GIF89a");
}

/// Browsers ignore a GIF's profile, so colour is converted to sRGB unless the samples must stay as they are.
/// A `background` takes the place of transparency, since soft edges need one.
Format gif_format(const Format& wanted, const Params& save) {
  Format stored = palette_format(wanted);
  if (!save.has("lossless") || !save.boolean("lossless")) stored.space = nullptr;
  if (save.has("background")) stored.alpha = Alpha::none;
  return stored;
}

const FileFormat& gif_codec() { return format_in({.name = "gif", .package = "libgif-dev"}, "GIF"); }

constexpr Param gif_save_params[]{colors_param, dither_param};

const RegisterFileFormat gif{{
    .name = "GIF",
    .extensions = ".gif",
    .recognises = is_gif,
    .open = [](const LoadRequest& request) { return gif_codec().open(request); },
    .stored_format = gif_format,
    .create = [](const SaveRequest& request) { return gif_codec().create(request); },
    .holds_metadata = {.xmp = true, .text = true},
    .save_params = gif_save_params,
    .codec = gif_codec,
}};

}  // namespace
}  // namespace kiln::io
