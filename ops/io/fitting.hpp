#pragma once

#include <kiln/engine/file_format.hpp>

#include <optional>

namespace kiln::io {

/// What becomes of a value that the sample type of a file cannot hold.
enum class Misfit : std::uint8_t { clamp_and_warn, refuse };

/// If storing an image in a format could clamp values unnoticed: the floats in which `fitting_into` is to be sent it.
/// Colour in integers is not watched, since a picture ends at white.
std::optional<Format> format_to_fit(const ImageInfo& image, const Format& stored);

/// Takes an image in its `format_to_fit`, and passes it on in the stored format.
std::unique_ptr<Writer> fitting_into(const Format& stored, const ImageInfo& image, Misfit misfit,
                                     std::unique_ptr<Writer> writer, Warn warn);

}  // namespace kiln::io
