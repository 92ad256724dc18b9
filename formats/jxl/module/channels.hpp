#pragma once

#include "formats/jxl/module/header.hpp"

#include <kiln/engine/file_format.hpp>

#include <cstdint>
#include <optional>

namespace kiln::io {

/// Which of a file's channels make the image. They are counted from the first colour, on through the extra channels.
struct JxlChannels {
  /// Colour still lacks its light and its space. For CMYK, this is the RGB that it is converted to, or the four inks.
  Format format;
  /// The largest integer of the samples as they were encoded, or 0 if they are floats or differ in depth.
  std::uint32_t largest_sample = 0;
  /// The one channel that `load` asks for.
  std::optional<std::int64_t> chosen;
  /// The channel of black ink, if the colours are cyan, magenta and yellow.
  std::optional<std::int64_t> black;
  std::int64_t left_out = 0;
};

JxlChannels choose_jxl_channels(const JxlHeader& header, const LoadRequest& request);

}  // namespace kiln::io
