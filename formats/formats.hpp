#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Keys of `Metadata::extra` by which `load` tells `save` that a file's floats were not linear, or not straight.
inline constexpr const char *encoded_floats_key = "load:encoded-floats",
                            *premultiplied_floats_key = "load:premultiplied-floats";

/// The key under which `load` notes the name of a file's format.
inline constexpr const char* format_key = "load:format";

/// The key under which a reader names metadata that no writer would put back, as "ImageJ's labels".
inline constexpr const char* unkept_metadata_key = "load:unkept-metadata";

/// Keys by which `load` notes that an image came from a format for pictures, and that its doubles were 64-bit integers.
inline constexpr const char *picture_file_key = "load:picture-file", *widened_integers_key = "load:widened-integers";

/// Keys of `Metadata::extra` for a file in another colour model than grey or RGB: the model, "cmyk" or "lab", and the
/// bytes of its profile, if it has one. A reader sets them whether it converts the samples or, under `data=true`,
/// yields them as they are: CMYK with 0 for no ink, and Lab as in TIFF's CIELab, each followed by any straight alpha.
/// A writer gets the keys only with such samples, and only for a model among its `FileFormat::colour_models`.
inline constexpr const char *colour_model_key = "load:colour-model", *model_profile_key = "load:model-profile";

/// The format that a file has, by its content or else by its extension.
FileFormat format_for_loading(const std::filesystem::path& file);

/// The format that a file's extension asks for.
FileFormat format_for_saving(const std::filesystem::path& file);

/// The extension that `save` is to act on in place of its file's, as ".jpg"; empty when there is none.
std::string named_extension(const Params& save);

/// The index that `load`'s parameter `channel`, `time`, `level` or `page` picks among the `count` that a file has.
/// Throws an Error that says how to choose when it is out of range, or is needed and has no value.
std::int64_t chosen_index(const Params& load, std::string_view name, std::int64_t count);

/// For a file with one image: refuses a `channel`, `time`, `level` or `page` other than the first.
void expect_no_choice(const Params& load);

/// The bounds of an image with the sides that a header claims. Throws Error when one is zero or past the limit.
Region checked_bounds(std::uint64_t width, std::uint64_t height, std::uint64_t depth = 1);

/// The same samples as plain numbers.
Format as_data(const Format& format);

/// The same samples as colour. Of data, a second or fourth channel becomes alpha; integers are sRGB and floats linear.
Format as_colour(const Format& format);

}  // namespace kiln::io
