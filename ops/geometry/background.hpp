#pragma once

// What a colour means as the background of an image, which may be grey, opaque or data.

#include <kiln/engine/op.hpp>

namespace kiln {

inline constexpr Colour transparent_colour{0, 0, 0, 0};

/// False if the image is one channel of data, which has to become a picture to show this colour.
bool can_fill(const Format& format, const Colour& colour);

/// The format, with colour and alpha added if the background needs them. Data stays as it is.
Format widened_to_show(Format format, const Colour& colour);

/// Adds one pixel of this colour at the origin, in the format of `image`.
///
/// In data, a transparent colour is 0 and white is the full scale. Labels, data without a full scale, and a colour
/// outside 0 to 1 take the colour's own numbers. Throws Error if the sample type cannot hold them.
Wire add_background_pixel(Expansion& node, const ImageInfo& image, const Colour& colour);

}  // namespace kiln
