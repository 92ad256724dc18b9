#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

inline constexpr double inches_per_metre = 1 / 0.0254;

/// Whether a file of these samples is data unless it has a mark: it is 16-bit grey, and declares no colour space.
inline bool png_reads_as_data(const Format& format) {
  return format.channels() == 1 && format.type == SampleType::u16 && (format.is_data() || !format.space);
}

inline bool wants_png_palette(const Params& save) {
  return save.has("colors") || (save.has("palette") && save.boolean("palette"));
}

std::unique_ptr<Reader> open_png(const LoadRequest& request);
std::unique_ptr<Writer> create_png(const SaveRequest& request);

}  // namespace kiln::io
