#pragma once

#include "formats/jxl/module/header.hpp"

#include <kiln/engine/file_format.hpp>

#include <optional>

namespace kiln::io {

/// Gives a format the light and the colour space that the file declares.
Format in_declared_jxl_space(Format format, const JxlHeader& header, const LoadRequest& request);

/// The same colours as a format's, in libjxl's terms. It has none for most curves, or for primaries beyond all light.
std::optional<JxlColorEncoding> jxl_encoding_of(const Format& format);

}  // namespace kiln::io
