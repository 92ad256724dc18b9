#pragma once

#include "formats/heif/description.hpp"

namespace kiln::io::heif {

/// What the sequence parameter set of an HEVC image says (ITU-T H.265, 7.3.2.2). Many files state their colours nowhere
/// else, and libheif tells them only once it has decoded the image.
struct ParameterSet {
  /// Without the padding that the decoder cuts off.
  std::int64_t width = 0, height = 0;
  /// With that padding.
  Region coded{};
  bool has_half_width_chroma = false, has_half_height_chroma = false;
  Coding coding{};
};

/// That of an item of the type `hvc1`. Throws Error if it is missing or damaged.
ParameterSet parameter_set_of(const Item& image);

}  // namespace kiln::io::heif
